# From the root of the checkout. docs/installation.md has the arguments and secrets.
#   docker build -f deploy/Dockerfile -t nightchart:0.2.0 .

# Any Debian with `python` 3.14 on its PATH.
ARG BASE_IMAGE=python:3.14-slim-bookworm

FROM ${BASE_IMAGE} AS base
# LightGBM needs OpenMP.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates libgomp1 tzdata \
    && rm -rf /var/lib/apt/lists/*
ENV PATH=/opt/nightchart/bin:$PATH \
    NIGHTCHART_ASSETS=/opt/nightchart/assets

FROM base AS libraries
ENV PIP_NO_CACHE_DIR=1 \
    PIP_CERT=/etc/ssl/certs/ca-certificates.crt \
    SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt
WORKDIR /source
COPY constraints.txt pyproject.toml ./
RUN --mount=type=secret,id=ca,target=/etc/ssl/certs/ca-certificates.crt \
    --mount=type=secret,id=pip,target=/etc/pip.conf \
    python -c "import tomllib; project = tomllib.load(open('pyproject.toml', 'rb'))['project']; \
print(*project['dependencies'], sep='\n')" > requirements.txt \
    && python -m venv /opt/nightchart \
    && pip install --constraint constraints.txt --requirement requirements.txt

FROM libraries AS program
COPY . ./
RUN --mount=type=secret,id=ca,target=/etc/ssl/certs/ca-certificates.crt \
    --mount=type=secret,id=pip,target=/etc/pip.conf \
    pip install --no-deps .

FROM program AS converter
ARG ENCODER
ARG HF_ENDPOINT=https://huggingface.co
ARG HF_HUB_DISABLE_XET=0
ARG HF_HUB_DOWNLOAD_TIMEOUT=10
ARG HF_HUB_ETAG_TIMEOUT=10
# One step, so that no layer holds the converter or the downloads.
RUN --mount=type=secret,id=ca,target=/etc/ssl/certs/ca-certificates.crt \
    nightchart assets fetch --to /assets \
    && if [ -n "$ENCODER" ]; then nightchart assets fetch --to /assets --encoder "$ENCODER"; fi \
    && rm -rf /opt/nightchart /root/.cache

# `--build-context assets=DIR` takes this stage's place, and so skips the converter.
FROM scratch AS assets
COPY --from=converter /assets /

FROM base
RUN useradd --uid 10001 --no-create-home --home-dir /tmp --shell /usr/sbin/nologin nightchart
COPY --from=assets --chmod=755 / /opt/nightchart/assets
COPY --from=program /opt/nightchart /opt/nightchart
# A number, so that Kubernetes can tell that it is not root.
USER 10001
ENTRYPOINT ["nightchart"]
CMD ["--help"]
