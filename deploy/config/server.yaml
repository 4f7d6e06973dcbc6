# zeph server on one machine. Paths count from this file's folder.
dataDir: server/state
partitions: 4
issuer:
  certificate: issuer/issuer.crt
  revocations: issuer/issuer.crl
service:
  key: server/service.key
  certificate: service.crt
# trustees: {certificates: trustees.crt}   # if owners choose trustees or two-server
http:
  port: 8780
  tokens: server/tokens.json
kafka:
  bootstrap.servers: 127.0.0.1:9092
