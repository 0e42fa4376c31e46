image:
  # Required, since no image is published. Build deploy/Dockerfile, and push it to a registry of yours.
  repository: ""
  # The chart's appVersion if empty. It may end in @sha256:DIGEST.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# More than one needs postgres, secretKey, and persistence.enabled: false.
replicas: 1

# weir.yaml. It goes into a ConfigMap, so write each secret as ${file:/run/secrets/NAME/KEY}.
config: {}

# Files beside weir.yaml, by name, such as ca.pem. One named krb5.conf configures Kerberos.
files: {}

# Existing Secrets. Each is mounted at /run/secrets/NAME, where Weir follows its changes.
secrets: []

# The key that encrypts stored secrets, of 32 characters or more. It must never change.
# Without it, Weir makes one on the volume.
secretKey:
  secret: ""
  key: secret-key

# The administrator's bearer token, of 32 characters or more. Optional, and read when a pod starts.
adminToken:
  secret: ""
  key: admin-token

# A postgres://… URL. Without it, the database is SQLite on the volume.
postgres:
  secret: ""
  key: database-url

# The volume for SQLite and for embedded sources. It is kept when the release is uninstalled.
persistence:
  enabled: true
  # A claim of yours, in place of the chart's.
  existingClaim: ""
  size: 10Gi
  # The cluster's default if empty. SQLite needs a block device, and not NFS.
  storageClass: ""

# A kubernetes.io/tls Secret, with which Weir itself serves HTTPS.
tls:
  secret: ""

service:
  type: ClusterIP
  port: 8080
  annotations: {}

# Listen on IPv6 too, as a cluster whose pods have only such addresses needs.
ipv6: false

ingress:
  enabled: false
  className: ""
  host: ""
  # Also Weir's base path.
  path: /
  # If TLS ends at a load balancer instead, set config.public_url to the https address.
  tlsSecret: ""
  # Required: the address ranges that the ingress controller connects from.
  trustedProxies: []
  annotations: {}

serviceAccount:
  create: true
  # The release's full name if empty.
  name: ""
  # For a cloud role, such as eks.amazonaws.com/role-arn.
  annotations: {}

serviceMonitor:
  enabled: false
  # An API token with metrics:read.
  token:
    secret: ""
    key: metrics-token
  interval: 30s
  labels: {}
  # Required with tls.secret. Prometheus connects to a pod's address, so give a serverName.
  tlsConfig: {}

resources:
  requests:
    cpu: 100m
    memory: 256Mi

# Where the platform assigns the ids, as OpenShift does, set the first three to null.
podSecurityContext:
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  # Otherwise each start opens Weir's private files to the group.
  fsGroupChangePolicy: OnRootMismatch
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault

# These go into the pod as they are.
env: []
volumes: []
volumeMounts: []
podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
topologySpreadConstraints: []
