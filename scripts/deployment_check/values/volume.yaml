image: {repository: registry.example.org/weir}
secrets: [kafka]
adminToken: {secret: weir}
ingress:
  enabled: true
  host: ops.example.org
  path: /tools/weir/
  tlsSecret: ops-tls
  trustedProxies: [10.244.0.0/16, "fd00::/8"]
serviceMonitor:
  enabled: true
  token: {secret: prometheus}
