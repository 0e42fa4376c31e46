{{/* Refuses values that would lose data or misbehave. */}}
{{- define "weir.refusals" -}}
{{- $volume := .Values.persistence.enabled -}}

{{- if not .Values.image.repository -}}
  {{- fail "Set image.repository. No image is published: build deploy/Dockerfile, and push it to a registry of yours." -}}
{{- end -}}

{{- if gt (int .Values.replicas) 1 -}}
  {{- if not .Values.postgres.secret -}}
    {{- fail "Several replicas need one PostgreSQL. Set postgres.secret." -}}
  {{- else if $volume -}}
    {{- fail "Several replicas can't share a volume. Set persistence.enabled to false." -}}
  {{- end -}}
{{- end -}}
{{- if and .Values.postgres.secret (not .Values.secretKey.secret) -}}
  {{- fail "PostgreSQL outlives any pod or volume, and so must the key that encrypts the secrets in it. Set secretKey.secret." -}}
{{- end -}}

{{- if not $volume -}}
  {{- if not .Values.postgres.secret -}}
    {{- fail "Without a volume, users, history and the audit would go with the pod. Set postgres.secret or persistence.enabled." -}}
  {{- else if .Values.persistence.existingClaim -}}
    {{- fail "persistence.existingClaim would not be mounted. Set persistence.enabled, or leave it out." -}}
  {{- end -}}
  {{- range .Values.config.sources -}}
    {{- if ne (.backend | default "sqlite" | lower) "clickhouse" -}}
      {{- fail (printf "Without a volume, the rows of the source %v would go with the pod. Give it backend: clickhouse." .name) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- $owners := dict "listen" "service.port or ipv6" "data_dir" "persistence" "database_url" "postgres.secret" "secret_key_file" "secretKey.secret" "tls_certificate" "tls.secret" "tls_key" "tls.secret" -}}
{{- if .Values.ingress.enabled -}}
  {{- $_ := merge $owners (dict "base_path" "ingress.path" "trusted_proxies" "ingress.trustedProxies") -}}
{{- end -}}
{{- range $key, $owner := $owners -}}
  {{- if hasKey $.Values.config $key -}}
    {{- fail (printf "The chart sets config.%s. Use %s." $key $owner) -}}
  {{- end -}}
{{- end -}}
{{- $_ := merge $owners (dict "base_path" "config.base_path" "config" "config" "secret_key" "secretKey.secret" "admin_token" "adminToken.secret") -}}
{{- range .Values.env -}}
  {{- $owner := get $owners (trimPrefix "WEIR_" .name | lower) -}}
  {{- if and $owner (hasPrefix "WEIR_" .name) -}}
    {{- fail (printf "%s in env would win over the chart's setting. Use %s." .name $owner) -}}
  {{- end -}}
{{- end -}}
{{- if hasKey .Values.files "weir.yaml" -}}
  {{- fail "The chart writes weir.yaml. Use config." -}}
{{- end -}}

{{- if .Values.ingress.enabled -}}
  {{- if not .Values.ingress.host -}}
    {{- fail "Set ingress.host, from which Weir's public URL is made." -}}
  {{- else if not .Values.ingress.trustedProxies -}}
    {{- fail "Set ingress.trustedProxies to the ranges that the ingress controller connects from, or everyone would share one limit on sign-ins." -}}
  {{- end -}}
{{- end -}}
{{- with include "weir.publicUrl" . -}}
  {{- if ne (urlParse .).path (include "weir.basePath" $) -}}
    {{- fail (printf "The path of config.public_url must be the base path, %s/." (include "weir.basePath" $)) -}}
  {{- end -}}
{{- end -}}

{{- if and .Values.serviceAccount.annotations (not .Values.serviceAccount.create) -}}
  {{- fail "serviceAccount.annotations would go nowhere. Set serviceAccount.create, or annotate your own account." -}}
{{- end -}}

{{- if .Values.serviceMonitor.enabled -}}
  {{- if not .Values.serviceMonitor.token.secret -}}
    {{- fail "/metrics needs a token with metrics:read. Set serviceMonitor.token.secret." -}}
  {{- else if and .Values.tls.secret (not .Values.serviceMonitor.tlsConfig) -}}
    {{- fail "Prometheus connects to a pod's address, which the certificate does not name. Set serviceMonitor.tlsConfig, with a serverName." -}}
  {{- end -}}
{{- end -}}
{{- end -}}
