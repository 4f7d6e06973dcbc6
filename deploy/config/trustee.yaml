# zeph trustee on one machine. Paths count from this file's folder.
# On a network, add the TLS and SASL settings of controller-secure.yaml.
dataDir: trustee/ledger
keyStore:
  file: trustee/ledger.key
issuer:
  certificate: issuer/issuer.crt
  revocations: issuer/issuer.crl
service:
  certificate: service.crt
http:
  port: 8795
  tokens: trustee/tokens.json
kafka:
  bootstrap.servers: 127.0.0.1:9092
