kafka:
  bootstrap.servers: kafka:9092
trustee:
  enabled: true
  tokensSecret: trustee-tokens
  tlsSecret: trustee-tls
