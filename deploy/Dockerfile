# From the repository's root: docker build --file deploy/Dockerfile --tag weir .
FROM rust:1.95-bookworm AS build
RUN rustup target add wasm32-unknown-unknown
WORKDIR /source
COPY . .
RUN cargo build --locked --release

FROM debian:bookworm-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /source/target/release/weir /usr/local/bin/
RUN install --directory --owner 10001 --group 10001 --mode 700 /var/lib/weir
USER 10001:10001
ENV WEIR_LISTEN=0.0.0.0:8080 WEIR_DATA_DIR=/var/lib/weir
VOLUME /var/lib/weir
EXPOSE 8080
ENTRYPOINT ["weir"]
CMD ["serve"]
