# zeph controller on a network: TLS for its API, SASL/SCRAM over TLS for Kafka.
dataDir: /var/lib/zeph/ledger
keyStore:
  file: /var/lib/zeph/keys/ledger.key   # back it up apart from the ledger
issuer:
  certificate: /etc/zeph/issuer.crt
  revocations: /etc/zeph/issuer.crl
service:
  certificate: /etc/zeph/service.crt
# trustees: {certificates: /etc/zeph/trustees.crt}   # if owners choose two-server
http:
  host: 0.0.0.0
  tokens: /var/lib/zeph/tokens.json
  # sessions: {key: /etc/zeph/sessions.key}   # with Vault or standbys, the same on each instance
  tls:
    certificate: /etc/zeph/tls.crt
    key: /etc/zeph/tls.key
kafka:
  bootstrap.servers: [kafka-1.example.org:9093, kafka-2.example.org:9093]
  security.protocol: SASL_SSL
  sasl.mechanism: SCRAM-SHA-512
  ssl.truststore.type: PEM
  ssl.truststore.location: /etc/zeph/kafka-ca.crt
  # The user and password come from ZEPH_CONTROLLER_KAFKA_SASL_JAAS_CONFIG.
