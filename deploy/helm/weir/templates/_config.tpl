{{- define "weir.scheme" -}}
{{- if .Values.tls.secret }}https{{ else }}http{{ end -}}
{{- end -}}

{{/* Empty, or starting with a slash and not ending in one. */}}
{{- define "weir.basePath" -}}
{{- $path := ternary .Values.ingress.path .Values.config.base_path .Values.ingress.enabled -}}
{{- with $path | default "" | trimAll "/" }}/{{ . }}{{ end -}}
{{- end -}}

{{- define "weir.publicUrl" -}}
{{- if .Values.config.public_url -}}
{{- trimSuffix "/" .Values.config.public_url -}}
{{- else if .Values.ingress.enabled -}}
http{{ if .Values.ingress.tlsSecret }}s{{ end }}://{{ .Values.ingress.host }}{{ include "weir.basePath" . }}
{{- end -}}
{{- end -}}

{{/* These are keys, and not flags, so that `weir recover-admin` and `weir database` find them too. */}}
{{- define "weir.config" -}}
{{- $config := deepCopy .Values.config -}}
{{- if .Values.postgres.secret -}}
  {{- $_ := set $config "database_url" "${file:/run/weir/database-url}" -}}
{{- end -}}
{{- if .Values.secretKey.secret -}}
  {{- $_ := set $config "secret_key_file" "/run/weir/secret-key" -}}
{{- end -}}
{{- if .Values.tls.secret -}}
  {{- $_ := set $config "tls_certificate" "/run/weir/tls.crt" -}}
  {{- $_ := set $config "tls_key" "/run/weir/tls.key" -}}
{{- end -}}
{{- if .Values.ingress.enabled -}}
  {{- $_ := set $config "base_path" (include "weir.basePath" . | default "/") -}}
  {{- $_ := set $config "public_url" (include "weir.publicUrl" .) -}}
  {{- $_ := set $config "trusted_proxies" .Values.ingress.trustedProxies -}}
{{- end -}}
{{- toYaml $config -}}
{{- end -}}
