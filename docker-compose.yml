# docs/database.md shows how to use this file.
x-password: &password ${NEO4J_PASSWORD:?Set NEO4J_PASSWORD to a password of at least 8 characters}

services:
  neo4j:
    image: neo4j:5.26.30-community
    # The image's own NEO4J_AUTH cannot hold a password with a slash.
    entrypoint:
      - tini
      - -g
      - --
      - sh
      - -c
      - >-
        [ -e /data/databases/system ]
        || { neo4j-admin dbms set-initial-password -- "$$FIRST_PASSWORD" && chown -R neo4j:neo4j /data /logs; }
        && exec /startup/docker-entrypoint.sh neo4j
    environment:
      FIRST_PASSWORD: *password
      NEO4J_server_memory_heap_max__size: 2g
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      NEO4J_internal_dbms_cypher__ip__blocklist: 0.0.0.0/0,::/0
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - graph:/data
    healthcheck:
      test: [CMD, wget, --quiet, --spider, http://localhost:7474]
      interval: 3s
      retries: 40

  ontolace:
    build: .
    # A workspace is told by its host's name and its folder, so the name must not change between runs.
    hostname: ontolace
    environment:
      NEO4J_URI: bolt://neo4j:7687
      NEO4J_PASSWORD: *password
      # The dashboard takes the judge from these alone. Set them in the shell, or in a file .env beside this one.
      ONTOLACE_JUDGE_ENDPOINT: ${ONTOLACE_JUDGE_ENDPOINT:-}
      ONTOLACE_JUDGE_MODEL: ${ONTOLACE_JUDGE_MODEL:-}
      ONTOLACE_API_KEY: ${ONTOLACE_API_KEY:-}
    # A model on this machine is then at http://host.docker.internal:PORT.
    extra_hosts: [host.docker.internal:host-gateway]
    # Only this machine reaches the published port.
    command: [ui, --host, 0.0.0.0, --guarded]
    ports:
      - 127.0.0.1:8501:8501
    volumes:
      - workspace:/workspace
      - .:/data
    depends_on:
      neo4j:
        condition: service_healthy

  server:
    build: .
    hostname: ontolace
    # It starts only if it is named, or with --profile server, and needs ONTOLACE_TOKEN.
    profiles: [server]
    environment:
      NEO4J_URI: bolt://neo4j:7687
      NEO4J_PASSWORD: *password
      ONTOLACE_TOKEN: ${ONTOLACE_TOKEN:-}
    command: [serve, --host, 0.0.0.0]
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - workspace:/workspace
      - .:/data
    depends_on:
      neo4j:
        condition: service_healthy

volumes:
  graph:
  workspace:
