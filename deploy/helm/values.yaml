# Enable the parties that you run. docs/kubernetes.md has the steps, and examples/ a file for each.

image:
  # What deploy/Dockerfile builds, and what it builds with --target controller.
  repository: zeph
  controllerRepository: zeph-controller
  tag: ""  # by default the chart's appVersion
  pullPolicy: IfNotPresent
  pullSecrets: []

# The prefix of the topics.
deployment: zeph

# Kafka client properties, with at least bootstrap.servers. An issuer needs none.
kafka: {}

# The public files of the deployment. An issuer needs none.
trust:
  configMap: zeph-trust  # with issuer.crt and service.crt
  revocations: true      # whether it has issuer.crl
  trustees: false        # whether it has trustees.crt

# What each party below has, unless it sets its own.
common:
  tokensSecret: ""       # required, with the tokens.json of `zeph token create`
  tlsSecret: ""          # with tls.crt and tls.key. Required, unless a proxy or mesh ends TLS:
  allowPlaintext: false
  # Any of the daemon's settings. They win over the chart's.
  settings: {}
  # Files for those settings. `oidc: my-secret` puts that Secret's keys in /etc/zeph/oidc/.
  secretMounts: {}
  configMapMounts: {}
  # As in a pod. Give passwords through env and a secretKeyRef, never through settings.
  env: []
  extraVolumes: []
  extraVolumeMounts: []
  javaOptions: -XX:MaxRAMPercentage=70
  resources:
    requests: {cpu: 250m, memory: 1Gi}
    limits: {memory: 1Gi}
  storage: {size: 5Gi, className: ""}
  serviceType: ClusterIP
  serviceAccountName: ""  # no token is mounted without one
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  # Starts the pods without their daemon, for `kubectl exec` to restore a backup.
  maintenance: false

server:
  enabled: false
  replicas: 1
  keySecret: ""       # required, with service.key
  sessionsSecret: ""  # with sessions.key. Required for several replicas.
  # The stores take native memory besides.
  javaOptions: -XX:MaxRAMPercentage=50
  resources:
    requests: {cpu: "1", memory: 4Gi}
    limits: {memory: 4Gi}
  storage: {size: 50Gi}

controller:
  enabled: false
  standbys: 0         # needs settings.ledger.url and settings.keyStore.vault.url
  sessionsSecret: ""  # with sessions.key. Required with Vault or PostgreSQL.
  # The key file's own volume, so that no snapshot of the ledger holds its key and witness.
  keyStorage: {size: 1Gi, className: ""}
  resources:
    requests: {cpu: 500m, memory: 2Gi}
    limits: {memory: 2Gi}

trustee:
  enabled: false
  standbys: 0
  keyStorage: {size: 1Gi, className: ""}
  # For the first install only: makes the keys, and logs a certificate request for this name.
  # Clear it afterwards, or a lost volume would silently become a new trustee.
  initialName: ""

issuer:
  enabled: false
  # For the first install only: creates an issuer of this name. Clear it afterwards too.
  initialName: ""
