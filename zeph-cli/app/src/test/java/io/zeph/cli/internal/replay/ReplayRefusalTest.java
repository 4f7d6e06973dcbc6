package io.zeph.cli.internal.replay;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.cli.internal.daemon.Ran;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What replay turns away before it starts anything. */
class ReplayRefusalTest {
  @TempDir Path dir;
  private ReplayFiles files;

  @BeforeEach
  void writeFiles() {
    files = new ReplayFiles(dir);
  }

  @Test
  void replay_wrongSchema_exits2() throws IOException {
    files.schema = files.schema.replace("tick: 30m", "tick: soon");
    refused(2, "s.yaml:2:");
  }

  @Test
  void replay_noParties_exits2() throws IOException {
    files.replay("--parties", 0).failed(2, "--parties must be at least 1");
  }

  @Test
  void replay_wrongPolicy_exits2() throws IOException {
    files.policy = files.policy.replace("kwh", "kw");
    refused(2, "p.yaml:1:", "kwh");
  }

  @Test
  void replay_wrongQuery_exits2() throws IOException {
    files.query = "\nSELECT SUM(watts)" + ReplayFiles.HOURLY;
    refused(2, "q.sql:2:", "watts");
  }

  @Test
  void replay_u13ReadingOutOfRange_exits2() throws IOException {
    files.readings += "e,2013-11-05 21:00,21,Std\n";
    refused(2, "r.csv:10: kwh is outside its range");
  }

  @Test
  void replay_u12OneTimeFarOff_exits2() throws IOException {
    files.readings += "e,2099-01-01,1,Std\n";
    refused(2, "2099-01-01T00:00:00Z on line 10");
  }

  @Test
  void replay_u8SquaresCouldOverflow_exits2() throws IOException {
    files.schema = files.schema.replace("max: 20", "max: 1000000");
    files.query = "SELECT VAR_POP(kwh)" + ReplayFiles.HOURLY;
    refused(2, "2^63", "lower");
  }

  @Test
  void replay_groupWithoutAColumn_exits2() throws IOException {
    files.readings = files.readings.replace("tariff", "plan");
    files.query = "SELECT SUM(kwh)" + ReplayFiles.HOURLY + " WHERE NOT tariff = 'Std'";
    refused(2, "tariff, which the query uses", "--metadata");
  }

  @Test
  void replay_privateAttribute_exits3() throws IOException {
    files.policy = "privacyPolicy: {}";
    refused(3, "attribute_private");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT SUM(kwh) FROM Meter WINDOW TUMBLING (SIZE 30 MINUTES)                | window_too_fine
          SELECT SUM(kwh) FROM Meter WINDOW TUMBLING (SIZE 1 HOUR) GROUP BY STREAM_ID | needs_population
          SELECT SUM(kwh) FROM Meter BETWEEN 1 AND 2 WINDOW TUMBLING (SIZE 1 HOUR)    | floor_too_low
          """)
  void replay_queryThatThePolicyForbids_exits3(String query, String code) throws IOException {
    files.query = query;
    refused(3, code);
  }

  @ParameterizedTest
  @CsvSource({
    "--time-zone, Europe/Londn, Did you mean Europe/London?",
    "--time-format, soon, --time-format",
    "--bootstrap-server, localhost, HOST:PORT",
    "--metadata, absent.csv, absent.csv: no such file",
    "--format, xml, --format"
  })
  void replay_wrongOption_exits2(String option, String value, String message) throws IOException {
    files.replay(option, value).failed(2, message);
  }

  @Test
  void replay_dataDirInUse_exits2() throws IOException {
    files.replay("--data-dir", dir).failed(2, "not empty");
  }

  private void refused(int code, String... messageParts) throws IOException {
    Path kept = dir.resolve("kept");
    Ran ran = files.replay("--data-dir", kept);
    ran.failed(code, messageParts);
    assertThat(ran.err()).doesNotContain("\tat ");
    assertThat(ran.out()).isEmpty();
    assertThat(kept).doesNotExist();
  }
}
