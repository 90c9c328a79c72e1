# The passwords come from .env beside this file; see docs/hosting.md.
name: lore-server

x-lore: &lore
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment:
    DATABASE_URL: postgresql://lore:${POSTGRES_PASSWORD:?set it in .env, to letters and digits}@postgres/lore
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env, to letters and digits}@redis/0
    # Each of these is passed on only if it is set.
    API_TOKEN:
    HF_ENDPOINT:
    LORE_PUBLIC_URL:
    LORE_UPGRADE_WITHOUT_BACKUP:
  volumes:
    - home:/var/lib/lore
    - cache:/var/cache/lore
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_started}
  logging: &rotated
    driver: local

services:
  web:
    <<: *lore
    ports: ["127.0.0.1:${LORE_PORT:-18901}:18901"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as web; web.build_opener(web.ProxyHandler({})).open("http://127.0.0.1:18901/api/health")
      timeout: 10s
      start_period: 10m # the first start downloads the model

  worker:
    <<: *lore
    command: [lore, worker]

  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    # Statements hold prompts and memories, so they stay out of the log.
    command:
      - postgres
      - --shared_buffers=256MB
      - --maintenance_work_mem=256MB
      - --random_page_cost=1.1
      - --log_min_error_statement=panic
    shm_size: 512mb # a parallel index build takes maintenance_work_mem from here
    stop_grace_period: 1m
    environment:
      POSTGRES_USER: lore
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env, to letters and digits}
    volumes: ["database:/var/lib/postgresql"]
    healthcheck:
      # Over TCP, on which the server that sets up a new database does not listen.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=lore]
      interval: 2s
      retries: 60
    logging: *rotated

  redis:
    image: redis:8
    restart: unless-stopped
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env, to letters and digits}"]
    logging: *rotated

volumes:
  home:
  cache:
  database:
