image: {repository: registry.example.org/weir}
replicas: 2
config: {base_path: /weir}
postgres: {secret: database, key: uri}
secretKey: {secret: weir}
adminToken: {secret: weir}
persistence: {enabled: false}
tls: {secret: weir-tls}
serviceMonitor:
  enabled: true
  token: {secret: prometheus}
  tlsConfig: {serverName: weir.kafka.svc}
