{{/* The settings that follow from the chart's mounts. A party's own are laid over them. */}}
{{- define "zeph.settings" -}}
{{- $all := .root.Values -}}
dataDir: /var/lib/zeph/data/{{ .role }}
http:
  host: 0.0.0.0
  port: {{ .port }}
  tokens: /etc/zeph/tokens/tokens.json
  {{- if .values.tlsSecret }}
  tls: {certificate: /etc/zeph/tls/tls.crt, key: /etc/zeph/tls/tls.key}
  {{- else }}
  allowPlaintext: true
  {{- end }}
  {{- if .values.sessionsSecret }}
  sessions: {key: /etc/zeph/sessions/sessions.key}
  {{- end }}
{{- if ne .role "issuer" }}
deployment: {{ quote $all.deployment }}
kafka: {{ toJson $all.kafka }}
issuer:
  certificate: /etc/zeph/trust/issuer.crt
  {{- if $all.trust.revocations }}
  revocations: /etc/zeph/trust/issuer.crl
  {{- end }}
service:
  certificate: /etc/zeph/trust/service.crt
  {{- if eq .role "server" }}
  key: /etc/zeph/service/service.key
  {{- end }}
{{- end }}
{{- if and $all.trust.trustees (has .role (list "server" "controller")) }}
trustees: {certificates: /etc/zeph/trust/trustees.crt}
{{- end }}
{{- if and .values.keyStorage (not .values.settings.keyStore) }}
keyStore: {file: /var/lib/zeph/keys/ledger.key}
{{- end }}
{{- end }}

{{/* The volumes that must outlast a pod. PostgreSQL and Vault each take the place of one. */}}
{{- define "zeph.claims" -}}
{{- if not (dig "ledger" "url" "" .settings) }}
data: {{ toJson .values.storage }}
{{- end }}
{{- if hasPrefix "/var/lib/zeph/keys/" (dig "keyStore" "file" "" .settings) }}
keys: {{ toJson .values.keyStorage }}
{{- end }}
{{- end }}

{{/* Refuses values with which a daemon would not start, or would lose or expose something. */}}
{{- define "zeph.validate" -}}
{{- $role := .role }}
{{- if gt (len .name) 52 }}
  {{- fail (printf "the name %s has over 52 characters: shorten the release's name" .name) }}
{{- end }}
{{- if not .values.tokensSecret }}
  {{- fail (printf "set %s.tokensSecret to a Secret with tokens.json" $role) }}
{{- end }}
{{- if not (or .values.tlsSecret .values.allowPlaintext) }}
  {{- fail (printf "set %s.tlsSecret, or %s.allowPlaintext if a proxy ends TLS" $role $role) }}
{{- end }}
{{- if and (ne $role "issuer") (not (get .settings.kafka "bootstrap.servers")) }}
  {{- fail "set bootstrap.servers under kafka" }}
{{- end }}
{{- if and (eq $role "server") (not .values.keySecret) }}
  {{- fail "set server.keySecret to a Secret with service.key" }}
{{- end }}
{{- if ne (int .settings.http.port) .port }}
  {{- fail (printf "leave %s.settings.http.port unset: the probes and Services use %d" $role .port) }}
{{- end }}
{{- if not (hasPrefix "/var/lib/zeph/data/" .settings.dataDir) }}
  {{- fail (printf "%s.settings.dataDir must be inside the volume /var/lib/zeph/data/" $role) }}
{{- end }}
{{- if or (dig "ledger" "password" "" .settings) (dig "keyStore" "vault" "token" "" .settings) (dig "kafka" "sasl.jaas.config" "" .settings | contains "password") }}
  {{- fail (printf "settings go into a ConfigMap: give passwords and tokens through %s.env or %s.secretMounts" $role $role) }}
{{- end }}
{{- if and .values.standbys (or .claims (not (dig "keyStore" "vault" "url" "" .settings))) }}
  {{- fail (printf "%s.standbys needs settings.ledger.url and settings.keyStore.vault.url, and no key file" $role) }}
{{- end }}
{{- if and .values.standbys .values.initialName }}
  {{- fail "make the trustee's keys with trustee.standbys 0, and clear trustee.initialName before adding one" }}
{{- end }}
{{- if and (hasKey .values "sessionsSecret") (not .values.sessionsSecret) (or (gt .replicas 1) (not .claims.data) (and (eq $role "controller") (not .claims.keys))) }}
  {{- fail (printf "set %s.sessionsSecret to a Secret with sessions.key, so that a session outlasts its pod" $role) }}
{{- end }}
{{- end }}
