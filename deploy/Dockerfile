# Build from the top folder: docker build -f deploy/Dockerfile -t zeph .
# With --target controller, the image runs only controllers and trustees.
# This image also has the C compiler that the blst crate needs.
FROM rust:1.95-slim-bookworm AS build
# hadolint ignore=DL3008
RUN apt-get update \
  && apt-get install -y --no-install-recommends maven openjdk-17-jdk-headless \
  && rm -rf /var/lib/apt/lists/*
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/root/.m2 --mount=type=cache,target=/usr/local/cargo/registry \
  mvn -B -q -pl zeph-cli -am -Dmaven.test.skip package \
  && mkdir /opt/zeph /opt/zeph-controller \
  && tar -xzf zeph-cli/target/zeph-*.tar.gz -C /opt/zeph --strip-components=1 \
  && tar -xzf zeph-cli/sidecar/target/zeph-*.tar.gz -C /opt/zeph-controller --strip-components=1

# Its C library is no older than the build's, so the Rust core loads.
FROM eclipse-temurin:17-jre-noble AS runtime
# A new volume takes its owner from the folder that it is mounted on.
WORKDIR /var/lib/zeph
RUN useradd --uid 10001 --no-create-home --home-dir /var/lib/zeph zeph \
  && install -d -o zeph -g zeph -m 700 . kafka issuer public operator server trustee \
    controller-1 controller-2 controller-3 meter-1 meter-2 meter-3
ENV PATH=/opt/zeph/bin:$PATH
# A container would lose its archives of classes when it exits.
ENV ZEPH_CACHE_DIR=""
USER 10001
CMD ["zeph", "--help"]

FROM runtime AS controller
COPY --from=build /opt/zeph-controller /opt/zeph
EXPOSE 8790 8795

FROM runtime AS full
COPY --from=build /opt/zeph /opt/zeph
COPY deploy/compose /opt/zeph/deploy/compose
EXPOSE 8780 8790 8795
