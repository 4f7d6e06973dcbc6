kafka:
  bootstrap.servers: kafka:9092
trust:
  trustees: true
server:
  enabled: true
  keySecret: server-key
  tokensSecret: server-tokens
  tlsSecret: server-tls
  settings:
    kafka: {zeph.store.memory.bytes: 536870912}
