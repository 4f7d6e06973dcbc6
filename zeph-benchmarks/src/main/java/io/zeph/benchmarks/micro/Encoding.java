package io.zeph.benchmarks.micro;

import io.zeph.crypto.internal.Secret;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.List;
import java.util.Random;

/** The schemas under test: the fitness example, and the encodings of the paper's Figure 5. */
public enum Encoding {
  AVERAGE("- {name: x, type: integer, min: 0, max: 99}"),
  VARIANCE("- {name: x, type: integer, min: 0, max: 99, aggregations: [var]}"),
  REGRESSION(
      """
      - {name: x, type: integer, min: 0, max: 99, pairedWith: [y]}
      - {name: y, type: integer, min: 0, max: 99}
      """),
  HISTOGRAM(
      "- {name: x, type: integer, min: 0, max: 99, aggregations: [hist], buckets: {width: 10}}"),
  FITNESS("");

  static final long START_MILLIS = Instant.parse("2020-01-01T00:00:00Z").toEpochMilli();

  private static final String HEADER =
      """
      name: Figure5
      tick: 1s
      streamPolicyOptions:
      - {name: aggr, option: aggregate, clients: [medium], window: [1s]}
      streamAttributes:
      """;

  private final String attributes;

  Encoding(String attributes) {
    this.attributes = attributes;
  }

  Schema schema() {
    try {
      return SchemaParser.parse(
          name(),
          this == FITNESS
              ? Files.readString(Checkout.resolve("examples/fitness/schema.yaml"))
              : HEADER + attributes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Credentials newCredentials() {
    return newCredentials(schema(), false);
  }

  static Credentials newCredentials(Schema schema, boolean provesCounts) {
    Secret master = Secret.random(32, new SecureRandom());
    return new Credentials(
        "benchmark", "watch-1", 0, 0, master, schema.yaml(), List.of(), false, null, provesCounts);
  }

  /** Encoded values for each attribute, uniform within its bounds. */
  long[] randomValues(Random random) {
    return schema().attributes().stream()
        .mapToLong(attribute -> random.nextLong(attribute.min(), attribute.max() + 1))
        .toArray();
  }
}
