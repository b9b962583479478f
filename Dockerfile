FROM node:26-slim AS node
FROM python:3.14-slim AS base

ENV PIPELINE_STUDIO_HOME=/data PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
RUN useradd --create-home --uid 1000 studio && install -d -o studio -g studio -m 700 /data

COPY requirements.txt /src/
RUN pip install -r /src/requirements.txt
COPY . /src
RUN pip install --no-deps /src

USER studio
WORKDIR /data

# The pages are built now, so that a container needs neither Node.js nor the npm registry.
FROM base AS pages
USER root
RUN apt-get update && apt-get install -y --no-install-recommends libatomic1
USER studio
COPY --from=node /usr/local /opt/node
RUN PATH="$PATH:/opt/node/bin" python -c "from pipeline_studio.web.server.page_builds import built_pages; built_pages()"

FROM base
COPY --from=pages --chown=studio:studio /home/studio/.cache /home/studio/.cache

VOLUME /data
EXPOSE 3000
HEALTHCHECK --start-period=30s \
  CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:3000/health', timeout=10)"]
CMD ["pipeline-studio", "serve", "--host", "0.0.0.0", "--no-browser"]
