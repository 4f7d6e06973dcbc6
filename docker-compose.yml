# A trial on one machine: three homes, each with its own controller and meter.
# Kafka and the APIs have no TLS here, and one operator holds every key. See docs/packaging.md.
name: zeph

x-zeph: &zeph
  image: zeph:local
  pull_policy: never
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s

x-health: &health
  test: [CMD, zeph, health]
  start_period: 3m
  interval: 15s
  timeout: 15s

x-controller: &controller
  <<: *zeph
  image: zeph-controller:local
  restart: on-failure
  command: [zeph, controller]
  # The server creates the topics.
  depends_on:
    server: {condition: service_healthy}
  healthcheck: *health

x-controller-settings: &controller-settings
  ZEPH_CONTROLLER_KAFKA_BOOTSTRAP_SERVERS: kafka:19092
  ZEPH_CONTROLLER_ISSUER_CERTIFICATE: public/issuer.crt
  ZEPH_CONTROLLER_ISSUER_REVOCATIONS: public/issuer.crl
  ZEPH_CONTROLLER_SERVICE_CERTIFICATE: public/service.crt
  ZEPH_CONTROLLER_HTTP_HOST: 0.0.0.0
  ZEPH_CONTROLLER_HTTP_ALLOW_PLAINTEXT: "true"
  ZEPH_JAVA_OPTS: -Xmx256m

x-meter: &meter
  <<: *zeph
  restart: on-failure
  environment:
    ZEPH_PRODUCE_KAFKA_BOOTSTRAP_SERVERS: kafka:19092
    ZEPH_JAVA_OPTS: -Xmx128m
  depends_on:
    enrol: {condition: service_completed_successfully}

services:
  kafka:
    <<: *zeph
    restart: on-failure
    command:
      - /opt/zeph/deploy/compose/kafka
      - listeners=INSIDE://kafka:19092,OUTSIDE://kafka:9092,CONTROLLER://kafka:9093
      - advertised.listeners=INSIDE://kafka:19092,OUTSIDE://127.0.0.1:9092
      - controller.quorum.voters=1@kafka:9093
    healthcheck:
      <<: *health
      test: [CMD, bash, -c, ": </dev/tcp/kafka/19092"]
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/zeph/kafka"]

  identities:
    <<: *zeph
    # The other services share this image, except the controllers.
    build: {context: ., dockerfile: deploy/Dockerfile}
    command: [/opt/zeph/deploy/compose/identities, controller-1, controller-2, controller-3]
    volumes:
      - issuer:/var/lib/zeph/issuer
      - public:/var/lib/zeph/public
      - operator:/var/lib/zeph/operator
      - server:/var/lib/zeph/server
      - controller-1:/var/lib/zeph/controller-1
      - controller-2:/var/lib/zeph/controller-2
      - controller-3:/var/lib/zeph/controller-3

  server:
    <<: *zeph
    restart: on-failure
    command: [zeph, server]
    depends_on:
      identities: {condition: service_completed_successfully}
      kafka: {condition: service_healthy}
    environment:
      ZEPH_SERVER_KAFKA_BOOTSTRAP_SERVERS: kafka:19092
      ZEPH_SERVER_DATA_DIR: server/state
      ZEPH_SERVER_INSTANCE: server
      ZEPH_SERVER_ISSUER_CERTIFICATE: public/issuer.crt
      ZEPH_SERVER_ISSUER_REVOCATIONS: public/issuer.crl
      ZEPH_SERVER_SERVICE_CERTIFICATE: public/service.crt
      ZEPH_SERVER_SERVICE_KEY: server/service.key
      ZEPH_SERVER_HTTP_HOST: 0.0.0.0
      ZEPH_SERVER_HTTP_ALLOW_PLAINTEXT: "true"
      ZEPH_SERVER_HTTP_TOKENS: server/tokens.json
      ZEPH_URL: http://server:8780
      ZEPH_JAVA_OPTS: -Xmx512m
    healthcheck: *health
    ports: ["127.0.0.1:8780:8780"]
    volumes:
      - public:/var/lib/zeph/public:ro
      - server:/var/lib/zeph/server

  controller-1:
    <<: *controller
    # The other controllers share this image.
    build: {context: ., dockerfile: deploy/Dockerfile, target: controller}
    environment:
      <<: *controller-settings
      ZEPH_CONTROLLER_DATA_DIR: controller-1/ledger
      ZEPH_CONTROLLER_KEY_STORE_FILE: controller-1/ledger.key
      ZEPH_CONTROLLER_HTTP_TOKENS: controller-1/tokens.json
      ZEPH_URL: http://controller-1:8790
    volumes:
      - public:/var/lib/zeph/public:ro
      - controller-1:/var/lib/zeph/controller-1

  controller-2:
    <<: *controller
    environment:
      <<: *controller-settings
      ZEPH_CONTROLLER_DATA_DIR: controller-2/ledger
      ZEPH_CONTROLLER_KEY_STORE_FILE: controller-2/ledger.key
      ZEPH_CONTROLLER_HTTP_TOKENS: controller-2/tokens.json
      ZEPH_URL: http://controller-2:8790
    volumes:
      - public:/var/lib/zeph/public:ro
      - controller-2:/var/lib/zeph/controller-2

  controller-3:
    <<: *controller
    environment:
      <<: *controller-settings
      ZEPH_CONTROLLER_DATA_DIR: controller-3/ledger
      ZEPH_CONTROLLER_KEY_STORE_FILE: controller-3/ledger.key
      ZEPH_CONTROLLER_HTTP_TOKENS: controller-3/tokens.json
      ZEPH_URL: http://controller-3:8790
    volumes:
      - public:/var/lib/zeph/public:ro
      - controller-3:/var/lib/zeph/controller-3

  enrol:
    <<: *zeph
    command:
      - /opt/zeph/deploy/compose/enrol
      - http://server:8780
      - http://controller-1:8790
      - http://controller-2:8790
      - http://controller-3:8790
    depends_on:
      controller-1: {condition: service_healthy}
      controller-2: {condition: service_healthy}
      controller-3: {condition: service_healthy}
    volumes:
      - issuer:/var/lib/zeph/issuer
      - operator:/var/lib/zeph/operator
      - meter-1:/var/lib/zeph/meter-1
      - meter-2:/var/lib/zeph/meter-2
      - meter-3:/var/lib/zeph/meter-3

  meter-1:
    <<: *meter
    command: [/opt/zeph/deploy/compose/meter, meter-1, "100"]
    volumes: ["meter-1:/var/lib/zeph/meter-1"]

  meter-2:
    <<: *meter
    command: [/opt/zeph/deploy/compose/meter, meter-2, "200"]
    volumes: ["meter-2:/var/lib/zeph/meter-2"]

  meter-3:
    <<: *meter
    command: [/opt/zeph/deploy/compose/meter, meter-3, "400"]
    volumes: ["meter-3:/var/lib/zeph/meter-3"]

  # docker compose run --rm results
  results:
    <<: *zeph
    profiles: [tools]
    command: [zeph, sql, --results, TotalLoad, --format, jsonl, --token-file, operator/server.token]
    environment:
      ZEPH_URL: http://server:8780
    volumes: ["operator:/var/lib/zeph/operator:ro"]

volumes:
  kafka:
  issuer:
  public:
  operator:
  server:
  controller-1:
  controller-2:
  controller-3:
  meter-1:
  meter-2:
  meter-3:
