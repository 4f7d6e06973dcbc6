package io.zeph.tests.proved;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.proof.Program;
import io.zeph.query.internal.sql.Binder;
import io.zeph.query.internal.sql.Sql;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.policyfile.PolicyParser;
import io.zeph.shared.internal.proved.FunctionCheck;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaEvolution;
import io.zeph.shared.internal.schema.SchemaParser;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What people write for a proved function, and what they are told if it is wrong. */
class ProvedFilesTest {
  private static final Schema SCHEMA = SchemaParser.parse("schema", ProvedFleet.SCHEMA);

  @BeforeAll
  static void needsRust() {
    assumeTrue(Program.isAvailable());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          maxEventsPerTick: 1  | maxEventsPerTick: 2       | s:7:1: a sensor signs one reading a tick
          sensorBatch: 2m      | sensorBatch: 3m           | s:4:14: a proved option's window of 4m is not made of such batches
          reads: [wh]          | reads: [kwh]              | s:9:13: unknown attribute
          reads: [wh]          | reads: [wh, wh]           | s:9:17: wh is listed twice
          function: lenient    | function: bill            | no owner could approve lenient
          [4m, 8m]             | [4m, 2d]                  | a window of 2d has up to 1500 batches, and the limit is 800
          [4m, 8m]             | [1mo]                     | a window of 1mo has up to 44760 readings
          [1, 2, 3, 4]         | [1, 2, 3]                 | price
          +00:02               | Mars                      | unknown time zone
          [1, 2, 3, 4]         | [1, 2, 3, 4.5]            | must be a whole number
          option: public       | option: public, leastTicks: 3 | the key leastTicks does not belong here
          (500), rates).map((x, rate) -> x * rate).sum() | (500), rates).fold(0, (a, (x, r)) -> max(a, x * r)) | lenient does more than add up a term for each tick
          clients: [3],        | clients: [3], protocol: proved, | unknown protocol
          """)
  void wrongSchema_isRefusedAtItsPlace(String right, String wrong, String message) {
    String text = ProvedFleet.SCHEMA.replace(right, wrong);

    assertThatThrownBy(() -> FunctionCheck.require("s", SchemaParser.parse("s", text)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageMatching("(?s)s:\\d+:\\d+: .*")
        .hasMessageContaining(message);
  }

  @Test
  void faultInTheSource_hasItsLineAndColumnInTheSchema() {
    String text = ProvedFleet.SCHEMA.replaceFirst("price\\[", "prize[");
    List<String> lines = text.lines().toList();
    int line =
        IntStream.range(0, lines.size())
            .filter(i -> lines.get(i).contains("prize"))
            .findFirst()
            .orElseThrow();

    assertThatThrownBy(() -> FunctionCheck.require("s", SchemaParser.parse("s", text)))
        .hasMessageStartingWith(
            "s:%d:%d: in bill: ".formatted(line + 1, lines.get(line).indexOf("prize") + 1));
  }

  @Test
  void hash_outlastsAnEditorsLineEnds_butNoChangeOfMeaning() {
    Bytes hash = SCHEMA.functions().get(0).hash();

    assertThat(hashIn(ProvedFleet.SCHEMA.replace("\n", "  \r\n"))).isEqualTo(hash);
    assertThat(hashIn(ProvedFleet.SCHEMA.replace("900", "901"))).isNotEqualTo(hash);
    assertThat(hashIn(ProvedFleet.SCHEMA.replace("max: 1000", "max: 999"))).isNotEqualTo(hash);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          900             | 901             | the function bill was removed or changed
          [1, 2, 3, 4]    | [1, 2, 3, 5]    | the option winter
          leastTicks: 2   | leastTicks: 3   | the option flexible
          sensorBatch: 2m | sensorBatch: 4m | sensorBatch must stay 2m
          """)
  void laterVersion_changesNothingThatIsApproved(String old, String changed, String message) {
    Schema next = SchemaParser.parse("s", ProvedFleet.SCHEMA.replace(old, changed));

    assertThatThrownBy(() -> SchemaEvolution.check(SCHEMA, next)).hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          billing                                  | to approve it write {option: billing, function: HASH}
          {option: billing, function: abc}         | the schema's function bill has another hash
          {option: own, function: HASH}            | this option has no function to approve
          [own, {option: billing, function: HASH}] | each would release the same time
          """)
  void policy_mustApproveTheHash(String choice, String message) {
    String hash = SCHEMA.functions().get(0).hash().hex();

    assertThatThrownBy(
            () ->
                PolicyParser.parse(
                    "p", "privacyPolicy: {wh: " + choice.replace("HASH", hash) + "}", SCHEMA))
        .hasMessageContaining(message.replace("HASH", hash));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          bill(wh)           | bill()                                   | write bill(wh)
          bill(wh)           | bill(wh, 'tax')                          | write bill(wh)
          bill(wh)           | SUM(wh), bill(wh)                        | statistics have no proof
          bill(wh)           | lenient(wh), bill(wh)                    | a query calls one proved function
          AS bill            | AS proved                                | rows already have a field
          SIZE 4             | SIZE 6                                   | only for windows of 4m or 8m
          4 MINUTES          | 4 MINUTES, OFFSET 1 MINUTE               | without an OFFSET
          GROUP BY STREAM_ID | GROUP BY STREAM_ID WITH (TIME_ZONE = 'Europe/London') | only with TIME_ZONE = 'UTC' or '+00:02'
          GROUP BY STREAM_ID | WITH (LATE_PERIOD = '1d')                | add GROUP BY STREAM_ID
          GROUP BY STREAM_ID | GROUP BY STREAM_ID WITH (EPSILON = 1)    | each row comes from one stream
          GROUP BY STREAM_ID | GROUP BY STREAM_ID WITH (PARAMETERS = '{tax: 1}') | tax
          """)
  void wrongQuery_isRefusedAtItsPlace(String right, String wrong, String message) {
    String sql = ("SELECT bill(wh) AS bill" + ProvedFleet.EACH_WINDOW).replace(right, wrong);

    assertThatThrownBy(() -> Binder.bind(Sql.parseQuery("q", sql), List.of(SCHEMA)))
        .hasMessageStartingWith("q:1:")
        .hasMessageContaining(message);
  }

  @Test
  void zoneWhoseWindowsCutABatch_isRefused() {
    Schema schema = SchemaParser.parse("s", ProvedFleet.SCHEMA.replace("+00:02", "+00:01"));
    String sql = "SELECT bill(wh)" + ProvedFleet.EACH_WINDOW + " WITH (TIME_ZONE = '+00:01')";

    assertThatThrownBy(() -> Binder.bind(Sql.parseQuery("q", sql), List.of(schema)))
        .hasMessageContaining("a shorter sensorBatch");
  }

  /**
   * An owner writes the sensor's credentials, and could have it clamp a peak that it should refuse.
   */
  @Test
  void layoutThatASensorSigns_coversClamping() {
    Schema clamped =
        SchemaParser.parse(
            "s", ProvedFleet.SCHEMA.replace("max: 1000", "max: 1000, outOfRange: clamp"));

    assertThat(clamped.functions().get(0).layouts())
        .isNotEqualTo(SCHEMA.functions().get(0).layouts());
  }

  @Test
  void functionWithTheNameOfOneOfSql_isRefused() {
    Schema schema = SchemaParser.parse("s", ProvedFleet.SCHEMA.replace("lenient", "median"));

    assertThatThrownBy(() -> Binder.requireCallable("s", schema))
        .hasMessageContaining("SQL has a function MEDIAN");
  }

  private static Bytes hashIn(String schema) {
    return SchemaParser.parse("s", schema).functions().get(0).hash();
  }
}
