apiVersion: v1
kind: Service
metadata:
  {{- include "weir.metadata" . | nindent 2 }}
  {{- with .Values.service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "weir.selector" . | nindent 4 }}
  ports:
    # Some ingress controllers tell the protocol by the port's name.
    - name: {{ include "weir.scheme" . }}
      appProtocol: {{ include "weir.scheme" . }}
      port: {{ .Values.service.port }}
      targetPort: web
