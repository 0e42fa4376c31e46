# This one is only rendered, and never run.
image: {repository: registry.example.org/weir, tag: "1", pullPolicy: Always, pullSecrets: [registry]}
config:
  public_url: https://weir.example.org
  clusters:
    - name: production
      bootstrap: [kafka-1:9093]
      tls: {}
      read_only: false
      sasl: {password: "${file:/run/secrets/kafka.example.org/password}"}
  sources:
    - {name: orders, topic: orders, keep_up_to: 200000000000}
files:
  krb5.conf: |
    [libdefaults]
      default_realm = EXAMPLE.ORG
  client.properties: "  indented=\"{{ and quoted }}\""
secrets: [kafka.example.org, oidc]
secretKey: {secret: weir}
postgres: {secret: weir}
persistence: {existingClaim: mine}
service: {type: LoadBalancer, port: 80, annotations: {example.org/internal: "true"}}
ipv6: true
ingress:
  enabled: true
  className: nginx
  host: weir.example.org
  trustedProxies: [10.0.0.0/8]
  annotations: {nginx.ingress.kubernetes.io/proxy-body-size: 32m}
serviceAccount:
  name: console
  annotations: {eks.amazonaws.com/role-arn: "arn:aws:iam::111122223333:role/weir"}
serviceMonitor: {enabled: true, token: {secret: prometheus}, labels: {release: prometheus}}
resources: {limits: {memory: 1Gi}}
podSecurityContext: {runAsUser: null, runAsGroup: null, fsGroup: null}
env: [{name: WEIR_LOG, value: weir=debug}]
volumes: [{name: vault, csi: {driver: secrets-store.csi.k8s.io, readOnly: true}}]
volumeMounts: [{name: vault, mountPath: /run/vault, readOnly: true}]
podAnnotations: {example.org/owner: platform}
podLabels: {team: platform}
nodeSelector: {kubernetes.io/os: linux}
tolerations: [{key: tools, operator: Exists}]
affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {team: payments}}}
topologySpreadConstraints:
  - {maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: ScheduleAnyway}
