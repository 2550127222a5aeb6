# The server, with git and Node.js. It has no coding agent: docs/install.md shows how to add one.

FROM rust:1.95.0-trixie AS build
RUN rustup target add wasm32-unknown-unknown
WORKDIR /src
COPY . .
# A cache mount is not part of the layer, so the binary is copied out of it in the same step.
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/src/target \
    cargo build --locked --profile dist \
    && cp target/dist/sdlc /usr/local/bin/sdlc

# Most agents are npm packages that need Node.js 22 or newer.
FROM node:24-trixie-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends bubblewrap ca-certificates curl git git-lfs tini \
    && rm -rf /var/lib/apt/lists/*

# Git refuses a repository that belongs to another user, so this must be the id of whoever owns the mounted ones.
ARG UID=1000
RUN userdel --remove node \
    && useradd --uid "$UID" --no-log-init --create-home --shell /bin/bash sdlc \
    && install --directory --owner sdlc --group sdlc --mode 700 /data \
    && install --directory --owner sdlc --group sdlc /repos

COPY --from=build /usr/local/bin/sdlc /usr/local/bin/sdlc

USER sdlc
ENV SDLC_DATA_DIR=/data LANG=C.UTF-8
WORKDIR /repos
# /data holds the database, logs and worktrees. The home folder holds the agents' sign-ins and package caches.
VOLUME ["/data", "/home/sdlc"]
EXPOSE 3000
HEALTHCHECK CMD ["curl", "--fail", "--silent", "--noproxy", "*", "http://127.0.0.1:3000/health"]

# tini passes on signals and reaps orphaned processes.
ENTRYPOINT ["tini", "--", "sdlc"]
# A published port does not reach the container's loopback. `docker run --publish` decides who can connect.
CMD ["serve", "--host", "0.0.0.0", "--port", "3000", "--no-open"]
