# zeph controller on one machine. Paths count from this file's folder.
dataDir: controller/ledger
keyStore:
  file: controller/ledger.key
issuer:
  certificate: issuer/issuer.crt
  revocations: issuer/issuer.crl
  # url: http://127.0.0.1:8785           # with zeph issuer serve
  # tokenFile: controller/issuer.token
service:
  certificate: service.crt
# trustees: {certificates: trustees.crt}   # if owners choose two-server
http:
  port: 8790
  tokens: controller/tokens.json
kafka:
  bootstrap.servers: 127.0.0.1:9092
