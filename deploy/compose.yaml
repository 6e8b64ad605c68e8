# A coordinator and two workers on one machine:
#
#   export OUTFLANK_TOKEN=$(openssl rand -hex 16)
#   docker compose --file deploy/compose.yaml up --detach
#   outflank submit start --size 6 --wait
name: outflank

x-outflank: &outflank
  image: outflank
  pull_policy: never
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]

x-environment: &environment
  OUTFLANK_TOKEN: ${OUTFLANK_TOKEN:?make one with openssl rand -hex 16}
  OUTFLANK_LOG_FORMAT: json

services:
  coordinator:
    <<: *outflank
    build:
      context: ..
      dockerfile: deploy/Containerfile
    command: [coordinator, --listen=0.0.0.0:7464, --http=0.0.0.0:8080]
    # Docker passes the browser's requests on from its own address. Workers still use TLS.
    environment: { <<: *environment, OUTFLANK_INSECURE: "1" }
    ports: ["127.0.0.1:7464:7464", "127.0.0.1:8080:8080"]
    volumes: ["data:/data"]
    tmpfs: [/tmp]
    healthcheck:
      test: [CMD, outflank, status]

  worker:
    <<: *outflank
    command: [worker, --coordinator=coordinator:7464]
    environment: *environment
    depends_on: [coordinator]
    deploy:
      replicas: 2
      resources:
        limits: { cpus: "2", memory: 2G }

volumes:
  data:
