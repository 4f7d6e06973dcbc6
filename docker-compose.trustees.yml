# Add this to docker-compose.yml, and the homes release their totals through a trustee.
# With ZEPH_POLICY=policy-two-server.yaml, the trustee is their light server instead.
x-trustee-settings: &trustee-settings
  ZEPH_TRUSTEE_KAFKA_BOOTSTRAP_SERVERS: kafka:19092
  ZEPH_TRUSTEE_DATA_DIR: trustee/ledger
  ZEPH_TRUSTEE_KEY_STORE_FILE: trustee/ledger.key
  ZEPH_TRUSTEE_ISSUER_CERTIFICATE: public/issuer.crt
  ZEPH_TRUSTEE_ISSUER_REVOCATIONS: public/issuer.crl
  ZEPH_TRUSTEE_SERVICE_CERTIFICATE: public/service.crt
  ZEPH_TRUSTEE_HTTP_TOKENS: trustee/tokens.json

x-controller: &controller
  environment:
    ZEPH_CONTROLLER_TRUSTEES_CERTIFICATES: public/trustees.crt

services:
  identities:
    environment:
      <<: *trustee-settings
      TRUSTEE: notary
    volumes: ["trustee:/var/lib/zeph/trustee"]

  server:
    environment:
      ZEPH_SERVER_TRUSTEES_CERTIFICATES: public/trustees.crt

  controller-1: *controller
  controller-2: *controller
  controller-3: *controller

  trustee:
    extends: {file: docker-compose.yml, service: controller-2}
    command: [zeph, trustee]
    environment: !override
      <<: *trustee-settings
      ZEPH_TRUSTEE_HTTP_HOST: 0.0.0.0
      ZEPH_TRUSTEE_HTTP_ALLOW_PLAINTEXT: "true"
      ZEPH_URL: http://trustee:8795
      ZEPH_JAVA_OPTS: -Xmx256m
    volumes: !override
      - public:/var/lib/zeph/public:ro
      - trustee:/var/lib/zeph/trustee

  enrol:
    environment:
      POLICY: ${ZEPH_POLICY:-policy-trustees.yaml}

volumes:
  trustee:
