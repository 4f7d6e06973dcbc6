package io.zeph.shared.internal.schema;

import static io.zeph.shared.internal.Fixtures.HOUR;
import static io.zeph.shared.internal.Fixtures.METER;
import static io.zeph.shared.internal.Fixtures.SENSOR;
import static io.zeph.shared.internal.Fixtures.assertInvalid;
import static io.zeph.shared.internal.Fixtures.attribute;
import static io.zeph.shared.internal.Fixtures.edited;
import static io.zeph.shared.internal.Fixtures.schema;
import static io.zeph.shared.internal.Fixtures.schemaOfX;
import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.shared.InvalidInputException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchemaParserTest {
  @Test
  void parse_defaults() {
    Schema schema =
        schema(
            """
            name: S
            tick: 10s
            streamAttributes: [{name: x, type: boolean}]
            streamPolicyOptions: [{name: a, option: aggregate, clients: [large, 20, small], window: 1hr}]
            """);
    assertThat(schema.maxEventsPerTick()).isEqualTo(10_000);
    assertThat(schema.skipTicks()).isEqualTo(8640);
    assertThat(schema.borderStepTicks()).isEqualTo(90);
    assertThat(schema.idlePresent()).isFalse();
    assertThat(schema.options())
        .containsExactly(
            new PolicyOption(
                "a",
                OptionKind.AGGREGATE,
                List.of(10, 20, 1000),
                List.of(TimeLength.ofMillis(HOUR)),
                300_000,
                0,
                Protocol.PAIRWISE,
                null,
                Map.of("x", Limits.NONE),
                null));
  }

  @Test
  void parse_derivesTheColumns() {
    Attribute rate = attribute(SENSOR, "heartrate");
    Attribute altitude = attribute(SENSOR, "altitude");
    Predicate resting = SENSOR.predicates().get(0);
    assertThat(SENSOR.columns())
        .startsWith(
            Column.sums(rate, null, null),
            Column.squares(rate, null, null),
            Column.histogram(rate, null))
        .contains(
            Column.squares(rate, altitude, null),
            Column.sums(rate, altitude, resting),
            Column.histogram(rate, resting),
            Column.pairs(rate, attribute(SENSOR, "hrv")),
            Column.count(attribute(SENSOR, "activity"), null, null));
    assertThat(resting.ranges()).containsExactly(new Predicate.Range(0, 1));
  }

  @Test
  void parse_columnAskedForTwice_hasOneKeyTree() {
    Schema twice = edited(SENSOR, "by: [altitude]", "by: [altitude, altitude]");
    assertThat(twice.columns())
        .extracting(Column::id)
        .doesNotHaveDuplicates()
        .hasSameSizeAs(SENSOR.columns());
    assertInvalid(
            () ->
                edited(
                    SENSOR,
                    "predicates:",
                    "predicates:\n  - {name: calm, attribute: activity, in: [rest, sleep]}"))
        .hasMessageEndingWith("resting is the same test as calm");
  }

  @Test
  void parse_comparisons_becomeInclusiveRanges() {
    Schema schema =
        edited(
            METER,
            "streamPolicyOptions:",
            "predicates: [{name: p, attribute: kwh, above: 1, below: 2.5}]\nstreamPolicyOptions:");
    assertThat(schema.predicates().get(0).ranges())
        .containsExactly(new Predicate.Range(1001, 2499));
  }

  @ParameterizedTest
  @CsvSource({"tick: 7h, 4", "tick: 7d, 1", "'tick: 1h, skipBorders: 7d', 168"})
  void parse_skipBorders_areWholeTicks(String keys, long ticks) {
    assertThat(
            schema("{name: S, " + keys + ", streamAttributes: [{name: x, type: boolean}]}")
                .skipTicks())
        .isEqualTo(ticks);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          type: integer | x needs min and max
          type: integr | Did you mean integer?
          type: [integer, enum] | write one type
          type: [boolean, optional], optional: false | the type says
          type: decimal, min: 0, max: 1 | needs the key scale
          type: decimal, scale: 1, min: 0, max: 1.25 | at most 1 decimals
          type: integer, scale: 1, min: 0, max: 1 | only a decimal
          type: integer, min: 2, max: 1 | not be less than min
          type: integer, min: 0, max: 1e999999999 | whole number
          type: boolean, max: 1 | only a number
          type: enum, symbols: [] | 1 to 16384 symbols
          type: enum, symbols: [a, a] | listed twice
          type: enum, symbols: [a], aggregations: [var] | an enum has no var
          type: integer, min: 0, max: 9, aggregations: [hist] | needs buckets
          type: integer, min: 0, max: 9, buckets: {} | either width or edges
          type: integer, min: 0, max: 9, buckets: {width: 0} | whole number from 1
          type: integer, min: 0, max: 1e12, buckets: {width: 1} | the limit is 16384
          type: integer, min: 0, max: 9, buckets: {edges: [0, 5, 5, 9]} | greater than the one before
          type: integer, min: 0, max: 9, buckets: {edges: [1, 9]} | from min to max
          type: integer, min: 0, max: 9, buckets: {edges: [0, 8]} | from min to max
          type: integer, min: 0, max: 16384, buckets: {width: 1}, aggregations: hist | more than 16384 elements
          type: integer, min: 0, max: 9, pairedWith: x | two different attributes
          """)
  void parse_wrongAttribute_throws(String keys, String message) {
    assertInvalid(() -> schemaOfX(keys))
        .hasMessageStartingWith("s.yaml:1:")
        .hasMessageContaining(message);
  }

  @Test
  void parse_squaresOverflowInOneTick_namesWhatToLower() {
    assertThat(schemaOfX("type: integer, min: 0, max: 3037000499, aggregations: var").width())
        .isEqualTo(3);
    assertInvalid(() -> schemaOfX("type: integer, min: 0, max: 3037000500, aggregations: var"))
        .hasMessageContainingAll("squares of x", "lower the bounds");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          tick: 1m | tik: 1m | s.yaml:4:1: unknown key 'tik'. Did you mean tick?
          tick: 1m | tick: 60 | s.yaml:4:7: tick must be a duration
          tick: 1m | tick: 0s | from 1ms
          tick: 1m | tick: 7m | 1h is not a multiple of the tick, 7m
          name: hrv | name: Region | already used on line
          name: hrv | name: stream_id | reserved
          name: aggr | name: private | only a private option
          by: [altitude] | by: [hrv] | hrv needs buckets
          where: [resting] | where: [restin] | Did you mean resting?
          in: [sleep, rest] | in: [] | no value of activity
          in: [sleep, rest] | atMost: rest | does not belong here
          option: stream-aggregate | option: public | no effect on the option public
          option: aggregate | option: stream-aggregate | the key clients does not belong
          option: aggregate | option: dp-aggregate | needs the key budget
          clients: [small, medium, large] | clients: [] | at least one value
          clients: [small, medium, large] | clients: [0] | from 1 to
          clients: [small, medium, large] | colluders: 1 | needs the key clients
          heartrate: {shift: 20} | "" | at least one attribute
          heartrate: {shift: 20} | heartrate: | or write {} for none
          heartrate: {shift: 20} | pulse: {shift: 20} | unknown attribute
          heartrate: {shift: 20} | activity: {shift: 1} | only a number
          heartrate: {shift: 20} | hrv: {onlyWhere: resting} | hrv has no statistics under resting
          heartrate: {shift: 20} | hrv: {buckets: {width: 50}} | no buckets to merge
          {shift: 20} | {shift: 20, buckets: {width: 50}} | buckets allow no sum
          {onlyWhere: resting} | {perturb: 5} | needs the option stream-aggregate
          [30, 60, 100, | [30, 65, 100, | 65 is not an edge
          """)
  void parse_wrongSchema_throws(String from, String to, String message) {
    assertInvalid(() -> edited(SENSOR, from, to)).hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource({
    "collusion: 0.1, collusion: 1",
    "epsilon: 1, epsilon: 0",
    "epsilon: 1, epsilon: 0.0000001"
  })
  void parse_privacyNumberOutOfRange_throws(String from, String to) {
    assertInvalid(() -> edited(METER, from, to)).hasMessageContaining("must be a number from");
  }

  @Test
  void parse_damagedText_failsOnlyAsInvalidInput() {
    Random random = new Random(3);
    String alphabet = "[]{}:,-#&*!|>'\"%\\\n\t 0e.~?";
    int refused = 0;
    for (int i = 0; i < 1_500; i++) {
      char[] text = SENSOR.yaml().toCharArray();
      text[random.nextInt(text.length)] = alphabet.charAt(random.nextInt(alphabet.length()));
      try {
        schema(new String(text));
      } catch (InvalidInputException e) {
        assertThat(e).hasMessageMatching("(?s)s\\.yaml:\\d+:.*");
        refused++;
      }
    }
    assertThat(refused).isGreaterThan(500);
  }
}
