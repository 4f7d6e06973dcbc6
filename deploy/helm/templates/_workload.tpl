{{- define "zeph.workload" -}}
apiVersion: apps/v1
kind: {{ if .claims }}StatefulSet{{ else }}Deployment{{ end }}
metadata: {{- include "zeph.metadata" . | nindent 2 }}
spec:
  replicas: {{ .replicas }}
  selector:
    matchLabels: {{- include "zeph.selector" . | nindent 6 }}
  {{- if .claims }}
  serviceName: {{ .name }}-pods
  podManagementPolicy: Parallel
  volumeClaimTemplates:
    {{- range $name, $storage := .claims }}
    - metadata: {name: {{ $name }}}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $storage.className }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources: {requests: {storage: {{ quote $storage.size }}}}
    {{- end }}
  {{- else }}
  {{- /* A standby never becomes ready, so a rolling update would wait for it for ever. */}}
  strategy: {type: Recreate}
  {{- if .values.standbys }}
  progressDeadlineSeconds: 2147483647
  {{- end }}
  {{- end }}
  template:
    metadata:
      labels: {{- include "zeph.selector" . | nindent 8 }}
      annotations:
        {{- $scrape := dict "prometheus.io/scrape" "true" "prometheus.io/port" (toString .port) }}
        {{- $_ := set $scrape "prometheus.io/scheme" (ternary "https" "http" (not (empty .values.tlsSecret))) }}
        {{- $_ := set $scrape "checksum/settings" (toYaml .settings | sha256sum) }}
        {{- mergeOverwrite $scrape .values.podAnnotations | toYaml | nindent 8 }}
    spec: {{- include "zeph.pod" . | nindent 6 }}
{{- end }}

{{- define "zeph.pod" -}}
{{- $secrets := dict "tokens" .values.tokensSecret "tls" .values.tlsSecret }}
{{- $secrets = merge $secrets (dict "service" .values.keySecret "sessions" .values.sessionsSecret) .values.secretMounts }}
{{- $configMaps := merge (dict "config" .name) .values.configMapMounts }}
{{- if ne .role "issuer" }}
{{- $_ := set $configMaps "trust" .root.Values.trust.configMap }}
{{- end }}
{{- $files := list }}
{{- range $name, $secret := $secrets }}{{ if $secret }}
{{- $files = append $files (dict "name" (print "etc-" $name) "secret" (dict "secretName" $secret "defaultMode" 0440)) }}
{{- end }}{{ end }}
{{- range $name, $configMap := $configMaps }}
{{- $files = append $files (dict "name" (print "etc-" $name) "configMap" (dict "name" $configMap)) }}
{{- end }}
{{- $container := include "zeph.container" (merge (dict "files" $files) (pick . "root" "role" "values" "claims")) -}}
# Kubernetes would set ZEPH_SERVER_PORT and the like, which a daemon refuses as unknown settings.
enableServiceLinks: false
automountServiceAccountToken: {{ not (empty .values.serviceAccountName) }}
{{- with .values.serviceAccountName }}
serviceAccountName: {{ quote . }}
{{- end }}
terminationGracePeriodSeconds: 45
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
imagePullSecrets: {{ toJson .root.Values.image.pullSecrets }}
nodeSelector: {{ toJson .values.nodeSelector }}
tolerations: {{ toJson .values.tolerations }}
affinity: {{ toJson .values.affinity }}
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: {{- include "zeph.selector" . | nindent 8 }}
{{- if and .values.initialName (not .values.maintenance) }}
initContainers:
  - name: keys
    {{- if eq .role "trustee" }}
    command: [zeph, trustee, request, --config, /etc/zeph/config/settings.yaml, {{ print "--name=" .values.initialName | quote }}]
    {{- else }}
    command:
      - sh
      - -c
      - '[ -f "$1/issuer.key" ] || zeph issuer create --dir "$1" "--name=$2"'
      - sh
      - {{ quote .settings.dataDir }}
      - {{ quote .values.initialName }}
    {{- end }}
    {{- $container | nindent 4 }}
{{- end }}
containers:
  - name: {{ .role }}
    ports: [{name: api, containerPort: {{ .port }}}]
    {{- if .values.maintenance }}
    command: [sleep, infinity]
    {{- else }}
    command: [zeph, {{ .role }}, {{ if eq .role "issuer" }}serve, {{ end }}--config, /etc/zeph/config/settings.yaml]
    {{- $scheme := ternary "HTTPS" "HTTP" (not (empty .values.tlsSecret)) }}
    # A large ledger is read before the port opens.
    startupProbe:
      httpGet: {path: /health/live, port: api, scheme: {{ $scheme }}}
      periodSeconds: 5
      timeoutSeconds: 5
      failureThreshold: 180
    # A restart mends nothing that readiness reports, such as Kafka being away.
    livenessProbe:
      httpGet: {path: /health/live, port: api, scheme: {{ $scheme }}}
      periodSeconds: 20
      timeoutSeconds: 10
      failureThreshold: 6
    readinessProbe:
      httpGet: {path: /health/ready, port: api, scheme: {{ $scheme }}}
      periodSeconds: 2
      timeoutSeconds: 5
      failureThreshold: 2
    {{- end }}
    {{- $container | nindent 4 }}
volumes:
  - {name: tmp, emptyDir: {}}
  {{- if not .claims.data }}
  - {name: data, emptyDir: {}}
  {{- end }}
  {{- concat $files .values.extraVolumes | toYaml | nindent 2 }}
{{- end }}

{{/* What a daemon's container shares with the one that makes its keys. */}}
{{- define "zeph.container" -}}
{{- $image := .root.Values.image -}}
image: "{{ eq .role "server" | ternary $image.repository $image.controllerRepository }}:{{ default .root.Chart.AppVersion $image.tag }}"
imagePullPolicy: {{ $image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
resources: {{ toJson .values.resources }}
env:
  - {name: ZEPH_JAVA_OPTS, value: {{ print "-XX:+ExitOnOutOfMemoryError " .values.javaOptions | quote }}}
  {{- if eq .role "server" }}
  - {name: ZEPH_SERVER_INSTANCE, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
  {{- end }}
  {{- range .values.env }}
  - {{ toJson . }}
  {{- end }}
volumeMounts:
  # Native libraries are unpacked here.
  - {name: tmp, mountPath: /tmp}
  - {name: data, mountPath: /var/lib/zeph/data}
  {{- if .claims.keys }}
  - {name: keys, mountPath: /var/lib/zeph/keys}
  {{- end }}
  {{- range .files }}
  - {name: {{ .name }}, mountPath: /etc/zeph/{{ trimPrefix "etc-" .name }}, readOnly: true}
  {{- end }}
  {{- range .values.extraVolumeMounts }}
  - {{ toJson . }}
  {{- end }}
{{- end }}
