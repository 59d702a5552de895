x-checked: &checked
  interval: 15s
  timeout: 10s
  retries: 4
  start_period: 2m

x-flake-triage: &flake-triage
  build:
    context: ..
    dockerfile: docker/Dockerfile
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    DATABASE_URL: postgres://triage:${POSTGRES_PASSWORD:?set it in docker/.env}@postgres:5432/triage
    REDIS_URL: redis://redis:6379/0
    TRIAGE_HOME: /data
  volumes:
    - home:/data # shared: uploads, heartbeats and the secret key
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy

services:
  web:
    <<: *flake-triage
    command: ["flake-triage", "web", "--host", "0.0.0.0", "--port", "${TRIAGE_PORT:-8000}"]
    ports:
      - "127.0.0.1:${TRIAGE_PORT:-8000}:${TRIAGE_PORT:-8000}"
    healthcheck:
      <<: *checked
      test:
        - CMD
        - python
        - -c
        - "import urllib.request as web; web.urlopen('http://127.0.0.1:${TRIAGE_PORT:-8000}/health/database/')"

  worker:
    <<: *flake-triage
    command: ["flake-triage", "worker"]
    stop_grace_period: 1m
    healthcheck:
      <<: *checked
      test: ["CMD", "flake-triage", "health", "worker"]

  beat:
    <<: *flake-triage
    command: ["flake-triage", "beat"]
    healthcheck:
      <<: *checked
      test: ["CMD", "flake-triage", "health", "scheduler"]

  postgres:
    image: postgres:15-alpine
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: triage
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in docker/.env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      <<: *checked
      # Over TCP, as a new database first runs on its socket alone and then restarts.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "triage"]

  redis:
    image: redis:7-alpine
    restart: unless-stopped
    # Messages are only wake-ups, so there is nothing to keep.
    command: ["redis-server", "--save", ""]
    healthcheck:
      <<: *checked
      test: ["CMD", "redis-cli", "ping"]

volumes:
  home:
  postgres:
