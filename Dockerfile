FROM python:3.11-slim

COPY pyproject.toml README.md LICENSE /src/
COPY ontolace /src/ontolace
COPY examples /src/examples
COPY scripts/container.sh /usr/local/bin/
RUN pip install --no-cache-dir /src && rm -r /src \
    && install -d -m 1777 /workspace

ENV ONTOLACE_HOME=/workspace/home XDG_CACHE_HOME=/workspace/cache HOME=/workspace USER=ontolace
WORKDIR /data
ENTRYPOINT ["sh", "/usr/local/bin/container.sh"]
CMD ["--help"]
