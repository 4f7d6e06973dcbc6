# Two pods on PostgreSQL and Vault, which get their revocation lists and renewals from the issuer.
kafka:
  bootstrap.servers: kafka:9092
trust:
  revocations: false
  trustees: true
controller:
  enabled: true
  standbys: 1
  tokensSecret: controller-tokens
  tlsSecret: controller-tls
  sessionsSecret: controller-sessions
  secretMounts:
    access: controller-access  # with the four files below
  settings:
    ledger:
      url: jdbc:postgresql://postgres:5432/zeph
      user: zeph
      passwordFile: /etc/zeph/access/postgres.password
    keyStore:
      vault:
        url: https://vault:8200
        tokenFile: /etc/zeph/access/vault.token
    issuer:
      url: https://issuer.example.org
      tokenFile: /etc/zeph/access/issuer.token
      caCertificate: /etc/zeph/access/ca.crt
