FROM rust:1-slim-bookworm AS build
WORKDIR /app
# Dependencies come first, so that a change to the agent rebuilds in seconds.
COPY Cargo.* ./
RUN mkdir src && echo "fn main() {}" > src/main.rs && cargo build --release
COPY . .
RUN touch src/main.rs && cargo build --release

FROM debian:bookworm-slim
COPY --from=build /app/target/release/agent /usr/local/bin/agent
EXPOSE 8080
CMD ["agent", "0.0.0.0:8080"]
