FROM python:3.11-slim

COPY pyproject.toml README.md LICENSE /src/
COPY ontolace /src/ontolace
COPY examples /src/examples
RUN pip install --no-cache-dir /src && rm -r /src \
    && useradd --uid 1000 --create-home ontolace \
    && install -d -m 1777 /workspace

# The workspace is open to any user id, so that `--user` can match the owner of the files in /data.
ENV ONTOLACE_HOME=/workspace/home XDG_CACHE_HOME=/workspace/cache USER=ontolace
USER ontolace
WORKDIR /data
ENTRYPOINT ["ontolace"]
CMD ["--help"]
