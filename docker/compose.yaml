# PostgreSQL and two relays. docs/operations.md says how to start them.
name: essence-relay

x-relay: &relay
  build:
    context: ..
    dockerfile: docker/Dockerfile
  environment:
    ESSENCE_DATABASE_URL: postgres://essence@postgres/essence
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it to a long random value}
    ESSENCE_ADMIN_TOKEN: ${ESSENCE_ADMIN_TOKEN:?set it to a long random value}
    ESSENCE_PUBLIC_URL: ${ESSENCE_PUBLIC_URL:-http://localhost:8787}
    ESSENCE_UPSTREAM: ${ESSENCE_UPSTREAM:-}
    ESSENCE_REPO: ${ESSENCE_REPO:-}
    ESSENCE_REPO_TOKEN: ${ESSENCE_REPO_TOKEN:-}
  depends_on:
    postgres:
      condition: service_healthy
  init: true
  restart: unless-stopped
  stop_grace_period: 40s

services:
  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: essence
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to a long random value}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which is closed while the first start sets the database up.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=essence]
      interval: 2s
      retries: 30
    restart: unless-stopped

  relay-1:
    <<: *relay
    ports: ["127.0.0.1:8787:8787"]
    volumes: ["relay-1:/data"]

  relay-2:
    <<: *relay
    ports: ["127.0.0.1:8788:8787"]
    volumes: ["relay-2:/data"]

volumes:
  postgres:
  relay-1:
  relay-2:
