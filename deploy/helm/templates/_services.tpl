{{- define "zeph.selector" -}}
app.kubernetes.io/name: zeph
app.kubernetes.io/instance: {{ quote .root.Release.Name }}
app.kubernetes.io/component: {{ .role }}
{{- end }}

{{- define "zeph.metadata" -}}
name: {{ .name }}{{ .suffix }}
labels:
  {{- include "zeph.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ quote .root.Chart.AppVersion }}
  app.kubernetes.io/managed-by: {{ .root.Release.Service }}
{{- end }}

{{/* One for clients, which leads to the ready pods, and one that names every pod, for scraping. */}}
{{- define "zeph.services" -}}
apiVersion: v1
kind: Service
metadata: {{- include "zeph.metadata" . | nindent 2 }}
spec:
  type: {{ .values.serviceType }}
  selector: {{- include "zeph.selector" . | nindent 4 }}
  ports: [{name: api, port: {{ .port }}, targetPort: api}]
---
apiVersion: v1
kind: Service
metadata: {{- include "zeph.metadata" (merge (dict "suffix" "-pods") (pick . "root" "role" "name")) | nindent 2 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "zeph.selector" . | nindent 4 }}
  ports: [{name: api, port: {{ .port }}, targetPort: api}]
{{- end }}
