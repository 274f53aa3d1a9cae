# Everything but Postgres, which holds all state and belongs on a server that you back up.
#   docker compose up --detach --scale reports=4
name: nightchart

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  ulimits: {core: 0}  # A core dump would hold patients' text.

x-nightchart: &nightchart
  <<: *confined
  image: nightchart:0.2.0
  pull_policy: never  # It is built from deploy/Dockerfile.
  tmpfs: [/tmp]
  volumes: [&authority "./tls:/etc/ssl/nightchart:ro"]  # See .env.example.

x-runtime: &runtime
  <<: *nightchart
  environment:
    NIGHTCHART_CONFIG: /etc/nightchart/nightchart.toml
    NIGHTCHART_DATABASE_URL: ${RUNTIME_URL:?Set it in deploy/.env}
    NIGHTCHART_SOURCE_URL: ${EMR_URL:?Set it in deploy/.env}
    NIGHTCHART_BROKER_URL: redis://:${REDIS_PASSWORD:?Set it in deploy/.env}@redis:6379/0
    REQUESTS_CA_BUNDLE: ${REQUESTS_CA_BUNDLE:-}  # `check` contacts the identity provider.
  volumes: [*authority, "./nightchart.toml:/etc/nightchart/nightchart.toml:ro"]
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_started}
  stop_grace_period: 100s  # Longer than a lease, so that the batch in hand is committed.

services:
  migrate:
    <<: *nightchart
    command: [migrate]
    restart: "no"
    environment:
      NIGHTCHART_DATABASE_URL: ${OWNER_URL:?Set it in deploy/.env}

  scheduler:
    <<: *runtime
    command: [scheduler]

  reports:
    <<: *runtime
    command: [worker, --pool, reports]

  items:
    <<: *runtime
    command: [worker, --pool, items]

  answers:
    <<: *runtime
    command: [worker, --pool, answers]

  exporter:
    <<: *nightchart
    command: [metrics, --serve, --host, 0.0.0.0]
    environment:
      NIGHTCHART_DATABASE_URL: ${MONITOR_URL:?Set it in deploy/.env}
    ports: ["127.0.0.1:9464:9464"]

  # Off until you have an HTTPS proxy for it: docker compose --profile worklist up --detach
  worklist:
    <<: *nightchart
    profiles: [worklist]
    command: [serve, --host, 0.0.0.0]
    environment:
      NIGHTCHART_CONFIG: /etc/nightchart/nightchart.toml
      NIGHTCHART_DATABASE_URL: ${WORKLIST_URL:?Set it in deploy/.env}
      NIGHTCHART_SOURCE_URL: ${EMR_URL:?Set it in deploy/.env}
      NIGHTCHART_WORKLIST__CLIENT_SECRET: ${CLIENT_SECRET:-}
      REQUESTS_CA_BUNDLE: ${REQUESTS_CA_BUNDLE:-}
    volumes: [*authority, "./nightchart.toml:/etc/nightchart/nightchart.toml:ro"]
    depends_on:
      migrate: {condition: service_completed_successfully}
    ports: ["127.0.0.1:8460:8460"]

  # It only wakes workers, so it keeps nothing on disk.
  redis:
    <<: *confined
    image: redis:7-alpine
    user: redis
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?Set it in deploy/.env}"]
