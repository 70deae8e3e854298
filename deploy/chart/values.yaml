# The image that you built from deploy/Dockerfile, with its tag.
image: ""
imagePullSecrets: []

# The file of settings, and a file of events, which the settings name as `events = "events"`.
# Pass them with --set-file. The pods take up a change without a restart.
settings: ""
events: ""

# A Secret that is mounted at /run/prometheus, for `token_file = "/run/prometheus/token"`.
prometheusSecret: ""

# Each replica follows Prometheus on its own, so either can answer.
replicas: 2

# Further options of `loadpred serve`, such as --delay=30s.
extraArgs: []

# A series takes about 60 KiB, and reading a history takes up to 100 MiB more.
maxSeries: 5000
resources:
  requests: { cpu: 100m, memory: 256Mi }
  limits: { memory: 1Gi }

# Without a volume, each new pod reads the whole history.
persistence:
  enabled: true
  size: 2Gi
  storageClass: ""

tls:
  # A Secret with tls.crt and tls.key.
  secret: ""
  # Whether clients need a certificate from the ca.crt in that Secret.
  clientCertificates: false

# If any are listed, only pods in these namespaces can connect, such as [keda, monitoring].
allowedNamespaces: []

# For the Prometheus Operator.
serviceMonitor:
  enabled: false
  labels: {}
  tlsConfig: {}

nodeSelector: {}
tolerations: []
