# Build from the project's folder: docker build -f docker/Dockerfile -t metaphor .
FROM mambaorg/micromamba:2-debian12-slim

USER root
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates procps \
    && rm -rf /var/lib/apt/lists/* \
    && install --directory --owner "$MAMBA_USER" /opt/metaphor /data

# The base image's own user, by number, so that Kubernetes can see that it is not root.
USER 57439
COPY --chown=57439 . /opt/metaphor
WORKDIR /opt/metaphor
RUN docker/install && .pixi/bin/pixi clean cache --yes

ENV PATH=/opt/metaphor/.pixi/envs/dev/bin:/opt/metaphor/docker:$PATH \
    JAVA_HOME=/opt/metaphor/.pixi/envs/dev/lib/jvm
WORKDIR /data
ENTRYPOINT []
CMD ["metaphor", "--help"]
