# zeph server on a network: TLS for its API, SASL/SCRAM over TLS for Kafka.
dataDir: /var/lib/zeph/state
instance: server-1              # different on each instance
partitions: 12
issuer:
  certificate: /etc/zeph/issuer.crt
  revocations: /etc/zeph/issuer.crl
service:
  key: /etc/zeph/service.key
  certificate: /etc/zeph/service.crt
# trustees: {certificates: /etc/zeph/trustees.crt}   # if owners choose trustees or two-server
http:
  host: 0.0.0.0
  tokens: /var/lib/zeph/tokens.json
  tls:
    certificate: /etc/zeph/tls.crt
    key: /etc/zeph/tls.key
kafka:
  bootstrap.servers: [kafka-1.example.org:9093, kafka-2.example.org:9093]
  security.protocol: SASL_SSL
  sasl.mechanism: SCRAM-SHA-512
  ssl.truststore.type: PEM
  ssl.truststore.location: /etc/zeph/kafka-ca.crt
  # The user and password come from ZEPH_SERVER_KAFKA_SASL_JAAS_CONFIG.
  replication.factor: 3
