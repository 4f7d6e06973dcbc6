package io.zeph.benchmarks.fleet;

import io.zeph.cli.internal.deployment.DeploymentFolder;
import io.zeph.server.Analyst;
import io.zeph.server.Transformer;
import io.zeph.server.TransformerConfig;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;

/** A transformer and an analyst with the defaults of {@code zeph server}, without its HTTP API. */
final class ServerRole implements Host.Role {
  private static final Duration QUERY_LIFE = Duration.ofDays(365);

  private final Transformer transformer;
  private final Analyst analyst;

  ServerRole(String name, DeploymentFolder folder, String brokers, Clock clock) {
    TransformerConfig config =
        TransformerConfig.builder()
            .bootstrapServers(brokers)
            .identity(folder.serviceKey(), folder.serviceCertificate())
            .issuerCertificate(folder.issuerCertificate())
            .stateDirectory(folder.path().resolve(name))
            .clock(clock)
            .build();
    transformer = Transformer.start(config);
    analyst = Analyst.connect(config);
  }

  @Override
  public String answer(String command, long... arguments) {
    transformer
        .failure()
        .ifPresent(
            failure -> {
              throw failure;
            });
    switch (command) {
      case "schema" -> analyst.registerSchema("schema", Meters.SCHEMA_YAML);
      case "launch" -> {
        Instant from = Instant.ofEpochMilli(arguments[1]);
        analyst.backfill(
            Meters.queryName(arguments[0]), "query", Meters.SQL, from, from.plus(QUERY_LIFE));
      }
      case "terminate" ->
          analyst.execute("query", "TERMINATE %s;".formatted(Meters.queryName(arguments[0])));
      default -> {
        return Long.toString(count(command));
      }
    }
    return "";
  }

  private long count(String what) {
    return switch (what) {
      case "ready" -> transformer.isReady() ? 1 : 0;
      case "streams" -> analyst.streamCount();
      default ->
          Objects.requireNonNull(transformer.counters().get(what)).values().stream()
              .mapToLong(Long::longValue)
              .sum();
    };
  }

  @Override
  public void close() {
    analyst.close();
    transformer.close();
  }
}
