# zeph issuer serve on one machine. Paths count from this file's folder.
dataDir: issuer
oidc:
  issuer: https://login.example.org
  audiences: [zeph-privacy-page, zeph-enroller]
  ownerClaim: customer_id
http:
  port: 8785
  tokens: issuer/tokens.json
