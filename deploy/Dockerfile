# From the repository's root: docker build --file deploy/Dockerfile --tag loadpred .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --locked --release --package loadpred-cli

# It has the C library, time zones and root certificates, and no shell.
FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /source/target/release/loadpred /usr/local/bin/loadpred
EXPOSE 9280
ENTRYPOINT ["/usr/local/bin/loadpred"]
CMD ["serve", "--config", "/etc/loadpred/settings.toml", "--listen", "0.0.0.0:9280"]
