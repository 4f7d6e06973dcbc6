issuer:
  enabled: true
  tokensSecret: issuer-tokens
  tlsSecret: issuer-tls
  # settings:
  #   oidc: {issuer: https://login.example.org, audiences: [zeph-privacy-page]}
