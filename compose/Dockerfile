# Build from the repository's root: docker build -f compose/Dockerfile .
FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/curator \
 && /opt/curator/bin/pip install --no-cache-dir --constraint /source/constraints.txt \
      "/source[postgresql,mysql,valkey,s3,sql,formats]"

FROM python:3.11-slim
COPY --from=build /opt/curator /opt/curator
# A new volume takes the owner of the folder that it is mounted on.
RUN useradd --uid 10001 --no-create-home curator \
 && mkdir -p /data /work/logs \
 && chown -R curator /data /work
ENV PATH=/opt/curator/bin:$PATH CURATOR_DB=/data/curator.db
USER 10001
WORKDIR /data
EXPOSE 8642
HEALTHCHECK --interval=10s --timeout=5s --start-period=20s \
  CMD ["python", "-c", "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8642/healthz')"]
CMD ["curator", "serve", "--host", "0.0.0.0"]
