# A ledger in SQLite and a key file, each on a volume of its own.
kafka:
  bootstrap.servers: kafka:9092
trust:
  trustees: true
controller:
  enabled: true
  tokensSecret: controller-tokens
  tlsSecret: controller-tls
