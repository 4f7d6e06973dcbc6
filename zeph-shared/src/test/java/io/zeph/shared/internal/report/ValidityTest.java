package io.zeph.shared.internal.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.report.DeviceKey;
import io.zeph.crypto.internal.report.Reports;
import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.encoding.ReadingEncoder;
import io.zeph.shared.internal.policyfile.PolicyParser;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A prover refuses totals that break its statement, which shows what the statement says. */
class ValidityTest {
  private static final String SCHEMA =
      """
      name: S
      tick: 1m
      maxEventsPerTick: %d
      streamAttributes:
        - {name: x, type: decimal, scale: 1, min: -0.7, max: 1.2, optional: true, aggregations: [var, hist], buckets: {edges: [-0.7, 0, 1.2]}, %s}
        - {name: y, type: integer, min: 3, max: 9, optional: true}
        - {name: kind, type: enum, symbols: [a, b], optional: true, aggregations: [hist]}
      predicates:
        - {name: high, attribute: y, in: [8, 9]}
      streamPolicyOptions:
        - {name: proved, option: aggregate, clients: [3], window: [1m], protocol: two-server}
      """;

  @BeforeAll
  static void needsRust() {
    assumeTrue(Reports.isAvailable());
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void realReadings_canAlwaysBeProved(int events) {
    Schema schema =
        SchemaParser.parse(
            "schema", SCHEMA.formatted(events, "pairedWith: [y], by: [kind], where: [high]"));
    ReportLayout layout = layout(schema, "x: proved, y: proved, kind: proved");
    ReadingEncoder encoder = new ReadingEncoder(schema);
    Random random = new Random(events);

    for (int round = 0; round < 12; round++) {
      long[] vector = new long[schema.width()];
      for (int left = round == 0 ? 0 : events; left > 0; left--) {
        EncodedReading reading = encoder.newReading();
        for (int index = 0; index < reading.size(); index++) {
          Attribute attribute = schema.attributes().get(index);
          long[] values = {
            attribute.min(), attribute.max(), random.nextLong(attribute.min(), attribute.max())
          };
          if (random.nextInt(6) > 0) {
            reading.setEncoded(index, values[random.nextInt(values.length)]);
          }
        }
        encoder.add(reading, vector);
      }
      long[] totals = new long[layout.slots()];
      layout.add(vector, totals);
      assertThat(proves(layout, totals)).as(Arrays.toString(totals)).isTrue();
    }
  }

  /** The slots are the count, the sum, the squares, and the buckets below and from zero. */
  @ParameterizedTest
  @CsvSource({
    "1, 1 -7 49 1 0, true",
    "1, 1 12 144 0 1, true",
    "1, 0 0 0 0 0, true",
    "1, 1 -8 64 1 0, false",
    "1, 1 13 169 0 1, false",
    "1, 1 5 26 0 1, false",
    "1, 0 5 25 0 0, false",
    "1, 1 0 0 1 1, false",
    "1, 2 0 0 1 1, false",
    "1, 1 0 0 0 0, false",
    "1, 1 5 25 1 0, false",
    "1, 1 7 49 -1 2, false",
    "3, 3 36 432 0 3, true",
    "3, 2 5 193 1 1, true",
    "3, 2 4 8 0 2, true",
    "3, 4 0 0 0 4, false",
    "3, 2 25 313 0 2, false",
    "3, 2 5 194 1 1, false",
    "3, 2 4 7 0 2, false",
    "3, 0 0 -1 0 0, false",
    "3, 0 0 1 0 0, false",
    "3, 2 8 32 -1 3, false"
  })
  void totalsOfOneAttribute_areProvedOnlyIfReadingsCouldGiveThem(
      int events, String totals, boolean valid) {
    Schema schema = SchemaParser.parse("schema", SCHEMA.formatted(events, ""));

    assertThat(proves(layout(schema, "x: proved"), numbers(totals))).isEqualTo(valid);
  }

  /** The slots are those of x, the pair's count, x, y, xx, yy and xy, and y's count and sum. */
  @ParameterizedTest
  @CsvSource({
    "1, 1 2 4 4 16 8 1 4, true",
    "1, 1 2 4 4 16 9 1 4, false",
    "1, 1 2 4 4 17 8 1 4, false",
    "1, 1 2 10 4 100 20 1 4, false",
    "1, 1 2 4 4 16 8 1 2, false",
    "1, 1 2 4 4 16 8 1 10, false",
    "2, 2 5 12 193 90 87 0 0, true",
    "2, 2 5 12 193 90 88 0 0, false",
    "2, 2 5 12 193 90 -27 0 0, true",
    "2, 2 5 12 193 90 -28 0 0, false"
  })
  void totalsOfAPair_areProvedOnlyIfReadingsCouldGiveThem(
      int events, String totals, boolean valid) {
    Schema schema = SchemaParser.parse("schema", SCHEMA.formatted(events, "pairedWith: [y]"));

    assertThat(proves(layout(schema, "x: proved, y: proved"), numbers("0 0 0 0 0 " + totals)))
        .isEqualTo(valid);
  }

  /** The slots are the count, the sum and three buckets, of all readings and then of high ones. */
  @ParameterizedTest
  @CsvSource({
    "1 9 0 1 0 1 9 0 1 0, true",
    "1 9 0 1 0 1 7 0 1 0, false",
    "1 9 0 1 0 1 0 1 0 0, false",
    "1 0 0 0 1 0 0 0 0 0, false"
  })
  void totals_outsideTheirOwnFilterOrInABucketBeyondTheBounds_areNotProved(
      String totals, boolean valid) {
    Schema schema =
        SchemaParser.parse(
            "schema",
            SCHEMA
                .formatted(1, "")
                .replace(
                    "max: 9,",
                    "max: 9, aggregations: [hist], buckets: {edges: [3, 6, 10, 20]}, where:"
                        + " [high],"));

    assertThat(proves(layout(schema, "y: proved"), numbers(totals))).isEqualTo(valid);
  }

  @Test
  void attributeThatIsAllowedOnlyUnderAPredicate_isReportedOnlyThere() {
    Schema schema =
        SchemaParser.parse(
            "schema",
            SCHEMA.formatted(1, "where: [high]")
                + "  - {name: some, option: aggregate, clients: [3], window: [1m], protocol:"
                + " two-server, limits: {x: {onlyWhere: high}}}");

    ReportTerms terms = terms(schema, "x: some, y: proved");

    assertThat(schema.columns())
        .filteredOn(
            column -> column.sources().contains("x") && terms.columns().contains(column.id()))
        .hasSize(3)
        .allMatch(column -> column.filter() != null);
  }

  @Test
  void policy_thatNoDeviceCouldProve_isRefusedWithARemedy() {
    Schema vast =
        SchemaParser.parse(
            "schema",
            SCHEMA
                .formatted(1000, "")
                .replace("max: 1.2", "max: 9000000")
                .replace(", 1.2]", ", 9000000]"));
    Schema wide =
        SchemaParser.parse(
            "schema",
            SCHEMA
                .formatted(1, "")
                .replace("max: 1.2", "max: 200")
                .replace("edges: [-0.7, 0, 1.2]", "width: 0.1"));

    assertThatThrownBy(() -> terms(vast, "x: proved"))
        .hasMessageContainingAll("policy:1", "too large to prove", "maxEventsPerTick");
    assertThatThrownBy(() -> terms(wide, "x: proved")).hasMessageContaining("use wider buckets");
  }

  @Test
  void holderBits_canBeProvedOnlyAsTheyAre() {
    Schema schema = SchemaParser.parse("schema", SCHEMA.formatted(3, "by: [kind], where: [high]"));
    ReportLayout layout =
        ReportLayout.of(terms(schema, "x: proved, y: proved, kind: proved"), schema, true);
    ReadingEncoder encoder = new ReadingEncoder(schema);
    long[] vector = new long[schema.width()];
    for (Map<String, ?> fields : List.of(Map.of("x", 1, "kind", "a"), Map.of("x", 1, "y", 9))) {
      EncodedReading reading = encoder.newReading();
      encoder.fill(fields, reading);
      encoder.add(reading, vector);
    }
    long[] totals = new long[layout.slots()];
    layout.add(vector, totals);
    long[] values = layout.values(totals);

    assertThat(Arrays.copyOfRange(values, totals.length, values.length)).containsOnly(0, 1);
    assertThat(proves(layout, values)).isTrue();
    for (int bit = totals.length; bit < values.length; bit++) {
      for (long lie : new long[] {1 - values[bit], 2}) {
        long[] forged = values.clone();
        forged[bit] = lie;
        assertThat(proves(layout, forged)).as("bit %d as %d", bit, lie).isFalse();
      }
    }
  }

  private static ReportTerms terms(Schema schema, String choices) {
    return ReportTerms.of(
            schema,
            PolicyParser.parse("policy", "privacyPolicy: {" + choices + "}", schema).policy(),
            "service")
        .orElseThrow();
  }

  private static ReportLayout layout(Schema schema, String choices) {
    return ReportLayout.of(terms(schema, choices), schema);
  }

  private static long[] numbers(String text) {
    return Arrays.stream(text.split(" ")).mapToLong(Long::parseLong).toArray();
  }

  private static boolean proves(ReportLayout layout, long[] totals) {
    assertThat(totals).hasSameSizeAs(layout.statement().labels());
    DeviceKey key = DeviceKey.of(Secret.of(new byte[32]));
    Bytes report;
    try {
      report = key.report(layout.statement(), Bytes.EMPTY, Bytes.EMPTY, totals);
    } catch (IllegalArgumentException e) {
      return false;
    }
    assertThat(
            Reports.verify(
                    layout.statement(),
                    Bytes.EMPTY,
                    List.of(new Reports.Submission(Bytes.EMPTY, key.commitment(), report)))
                .valid()
                .get(0))
        .isTrue();
    return true;
  }
}
