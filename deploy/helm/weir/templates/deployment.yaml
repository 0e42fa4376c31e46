{{- include "weir.refusals" . -}}
{{- $base := include "weir.basePath" . -}}
{{- $scheme := include "weir.scheme" . | upper -}}
{{- $hasOwnSecrets := or .Values.postgres.secret .Values.secretKey.secret .Values.tls.secret -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "weir.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    {{- if .Values.persistence.enabled }}
    # The old pod must let go of the volume first.
    type: Recreate
    {{- else }}
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
    {{- end }}
  selector:
    matchLabels:
      {{- include "weir.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "weir.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        # Weir reads weir.yaml only when it starts.
        checksum/config: {{ list (include "weir.config" .) .Values.files | toJson | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ include "weir.serviceAccount" . | quote }}
      # Weir never calls Kubernetes. A cloud's webhook mounts a token of its own.
      automountServiceAccountToken: false
      # A Service named weir would set WEIR_* variables.
      enableServiceLinks: false
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- range $field, $value := pick .Values "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" }}
      {{- with $value }}
      {{ $field }}:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
      containers:
        - name: weir
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [serve]
          env:
            - {name: WEIR_CONFIG, value: /etc/weir/weir.yaml}
            - {name: WEIR_DATA_DIR, value: /var/lib/weir}
            - {name: WEIR_LISTEN, value: "{{ ternary "[::]" "0.0.0.0" .Values.ipv6 }}:8080"}
            {{- if .Values.adminToken.secret }}
            - name: WEIR_ADMIN_TOKEN
              valueFrom:
                secretKeyRef: {name: {{ quote .Values.adminToken.secret }}, key: {{ quote .Values.adminToken.key }}}
            {{- end }}
            {{- if hasKey .Values.files "krb5.conf" }}
            - {name: KRB5_CONFIG, value: /etc/weir/krb5.conf}
            {{- end }}
            {{- with .Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: web, containerPort: 8080}
          # Weir answers once it has migrated its database, which may take up to ten minutes here.
          startupProbe:
            httpGet: {path: {{ $base }}/healthz, port: web, scheme: {{ $scheme }}}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: {{ $base }}/healthz, port: web, scheme: {{ $scheme }}}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: {{ $base }}/readyz, port: web, scheme: {{ $scheme }}}
            periodSeconds: 5
            timeoutSeconds: 5
          {{- if not .Values.persistence.enabled }}
          # Proxies go on sending to a pod for a moment after it is told to stop.
          lifecycle:
            preStop:
              exec: {command: [sleep, "5"]}
          {{- end }}
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          # None has a subPath, under which a file would never change.
          volumeMounts:
            - {name: config, mountPath: /etc/weir, readOnly: true}
            - {name: data, mountPath: /var/lib/weir}
            - {name: tmp, mountPath: /tmp}
            {{- if $hasOwnSecrets }}
            - {name: own-secrets, mountPath: /run/weir, readOnly: true}
            {{- end }}
            {{- range $index, $name := .Values.secrets }}
            - {name: secret-{{ $index }}, mountPath: /run/secrets/{{ $name }}, readOnly: true}
            {{- end }}
            {{- with .Values.volumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: config
          configMap: {name: {{ include "weir.name" . }}}
        - name: data
          {{- if .Values.persistence.enabled }}
          persistentVolumeClaim:
            claimName: {{ .Values.persistence.existingClaim | default (include "weir.name" .) | quote }}
          {{- else }}
          emptyDir: {}
          {{- end }}
        # SQLite spills large sorts there.
        - name: tmp
          emptyDir: {}
        {{- if $hasOwnSecrets }}
        # The keys are named, so that a pod does not start while one is missing.
        - name: own-secrets
          projected:
            sources:
              {{- range $path, $from := dict "database-url" .Values.postgres "secret-key" .Values.secretKey }}
              {{- if $from.secret }}
              - secret:
                  name: {{ quote $from.secret }}
                  items: [{key: {{ quote $from.key }}, path: {{ $path }}}]
              {{- end }}
              {{- end }}
              {{- with .Values.tls.secret }}
              - secret:
                  name: {{ quote . }}
                  items: [{key: tls.crt, path: tls.crt}, {key: tls.key, path: tls.key}]
              {{- end }}
        {{- end }}
        {{- range $index, $name := .Values.secrets }}
        - name: secret-{{ $index }}
          secret: {secretName: {{ quote $name }}}
        {{- end }}
        {{- with .Values.volumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
