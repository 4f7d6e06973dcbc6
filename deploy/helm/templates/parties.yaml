{{- /* The parties differ in their settings and volumes, and share everything else. */}}
{{- $ports := dict "server" 8780 "controller" 8790 "trustee" 8795 "issuer" 8785 }}
{{- range $role, $port := $ports }}
{{- $values := mergeOverwrite (deepCopy $.Values.common) (deepCopy (get $.Values $role)) }}
{{- if $values.enabled }}
{{- $party := dict "root" $ "role" $role "port" $port "values" $values }}
{{- $_ := set $party "name" (printf "%s-%s" $.Release.Name $role) }}
{{- $_ := set $party "replicas" (add (default 1 $values.replicas) (default 0 $values.standbys)) }}
{{- $_ := set $party "settings" (mergeOverwrite (include "zeph.settings" $party | fromYaml) $values.settings) }}
{{- $_ := set $party "claims" (include "zeph.claims" $party | fromYaml) }}
{{- include "zeph.validate" $party }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "zeph.metadata" $party | nindent 2 }}
data:
  settings.yaml: | {{- toYaml $party.settings | nindent 4 }}
---
{{ include "zeph.services" $party }}
---
{{ include "zeph.workload" $party }}
{{- if and (eq $role "server") (gt $party.replicas 1) }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "zeph.metadata" $party | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "zeph.selector" $party | nindent 6 }}
{{- end }}
{{- end }}
{{- end }}
