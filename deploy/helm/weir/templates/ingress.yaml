{{- define "weir.ingressAnnotations" -}}
nginx.ingress.kubernetes.io/backend-protocol: {{ include "weir.scheme" . | upper }}
nginx.ingress.kubernetes.io/proxy-body-size: 24m
nginx.ingress.kubernetes.io/proxy-buffering: "off"
{{- end -}}

{{- if .Values.ingress.enabled -}}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "weir.metadata" . | nindent 2 }}
  annotations:
    {{- mergeOverwrite (include "weir.ingressAnnotations" . | fromYaml) .Values.ingress.annotations | toYaml | nindent 4 }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .Values.ingress.tlsSecret }}
  tls:
    - hosts: [{{ quote $.Values.ingress.host }}]
      secretName: {{ quote . }}
  {{- end }}
  rules:
    - host: {{ quote .Values.ingress.host }}
      http:
        paths:
          - path: {{ include "weir.basePath" . | default "/" }}
            pathType: Prefix
            backend:
              service:
                name: {{ include "weir.name" . }}
                port: {name: {{ include "weir.scheme" . }}}
{{- end }}
