{{- $monitor := .Values.serviceMonitor -}}
{{- if $monitor.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "weir.name" . }}
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- mergeOverwrite (include "weir.labels" . | fromYaml) $monitor.labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "weir.selector" . | nindent 6 }}
  endpoints:
    - port: {{ include "weir.scheme" . }}
      scheme: {{ include "weir.scheme" . }}
      path: {{ include "weir.basePath" . }}/metrics
      interval: {{ $monitor.interval }}
      authorization:
        credentials: {name: {{ quote $monitor.token.secret }}, key: {{ quote $monitor.token.key }}}
      {{- with $monitor.tlsConfig }}
      tlsConfig:
        {{- toYaml . | nindent 8 }}
      {{- end }}
{{- end }}
