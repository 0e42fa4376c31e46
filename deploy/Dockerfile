# From the repository's root: docker build --file deploy/Dockerfile --tag weir .
FROM rust:1.95-bookworm AS build
RUN rustup target add wasm32-unknown-unknown
WORKDIR /source
COPY . .
RUN cargo build --locked --release

FROM debian:bookworm-slim
COPY --from=build /source/target/release/weir /usr/local/bin/
# Weir loads the Kerberos library only for a cluster that uses it.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates libgssapi-krb5-2 \
    && rm -rf /var/lib/apt/lists/*
RUN install --directory --owner 10001 --group 10001 --mode 700 /var/lib/weir
USER 10001:10001
ENV WEIR_LISTEN=0.0.0.0:8080 WEIR_DATA_DIR=/var/lib/weir
# SQLite falls back on the working directory for its temporary files, where /tmp is read-only.
WORKDIR /var/lib/weir
VOLUME /var/lib/weir
EXPOSE 8080
ENTRYPOINT ["weir"]
CMD ["serve"]
