package io.zeph.cli.internal.replay;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.cli.internal.input.InputOptions;
import io.zeph.cli.internal.input.InputReport;
import io.zeph.cli.internal.input.OwnerSource;
import io.zeph.cli.internal.input.ReadingsFile;
import io.zeph.cli.internal.input.SortedReadings;
import io.zeph.cli.internal.input.table.InputFile;
import io.zeph.cli.internal.terminal.Progress;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What replay tells about the rows of a file, given the results that a deployment would write. */
class RowAccountTest {
  private static final String SCHEMA =
      """
      name: Meter
      tick: 30m
      metadataAttributes:
        - {name: floor, type: [integer, optional]}
      streamAttributes:
        - {name: kwh, type: decimal, scale: 3, min: 0, max: 20, optional: true}
      streamPolicyOptions:
        - {name: open, option: public}
      """;
  private static final String READINGS =
      """
      home,time,kwh,floor
      a,2024-01-01 09:00,1,1
      a,2024-01-01 10:00,1,1
      a,2024-01-01 10:00,1,1
      a,2024-01-01 10:30,?,1
      b,2024-01-01 10:00,1,
      b,2024-01-01 10:30,1,
      x,2024-01-01 10:00,1,1
      c,2024-01-01 10:00,1x,1
      a,2024-01-01 11:00,1,1
      c,2024-01-01 11:00,1,1
      b,2024-01-01 11:00,1,
      a,2024-01-05 10:00,1,1
      Total,,10,
      """;
  private static final String FILTER = " WHERE STREAM_ID <> 'x'";

  @TempDir Path dir;
  private InputReport report;
  private ReplayJob job;
  private SortedReadings sorted;
  private String schema = SCHEMA;
  private String readings = READINGS;

  @Test
  void summary_windows_givesEachRowOneFate() throws IOException {
    Replay replay =
        replay(
            "SELECT floor, SUM(kwh) FROM Meter WINDOW TUMBLING (SIZE 1 HOUR)"
                + FILTER
                + " GROUP BY floor WITH (START_TIME = '2024-01-01 10:00', END_TIME = '2024-01-01"
                + " 12:00')");
    try (RowAccount account = account()) {
      account.add(row(11, "'status':'withheld','floor':null"));
      account.add(row(11, "'contributors':1,'floor':1"));
      account.add(row(12, "'contributors':1,'floor':null,'suppressed':['total']"));
      account.add(row(12, "'contributors':1,'floor':1"));

      assertThat(account.summary("r.csv", report))
          .isEqualTo(
              "r.csv has 13 rows: 1 in results, 1 in results with a suppressed value, 2 in windows"
                  + " that took only some of their owners, 2 in withheld windows, 1 without a value"
                  + " for the query, 1 left out by WHERE, 2 outside the query's time, 1 dropped as"
                  + " duplicates, 1 skipped as invalid, 1 ignored as text or totals.");
    }
    assertThat(replay.warnings()).isEmpty();
  }

  @Test
  void summary_singleReadings_needsNoResults() throws IOException {
    try (RowAccount account = account("SELECT kwh FROM Meter" + FILTER)) {
      assertThat(account.summary("r.csv", report))
          .startsWith(
              "r.csv has 13 rows: 8 in results, 1 without a value for the query, 1 left out");
    }
  }

  @Test
  void summary_influxFieldsOfOneReading_countsBothRows() throws IOException {
    schema =
        SCHEMA.replace(
            "streamAttributes:",
            "streamAttributes:\n  - {name: gas, type: integer, min: 0, max: 9}");
    readings = "home,time,_field,_value\na,2024-01-01 10:00,kwh,1\na,2024-01-01 10:00,gas,2\n";
    try (RowAccount account = account("SELECT kwh FROM Meter")) {
      assertThat(account.summary("r.csv", report))
          .isEqualTo("r.csv has 2 rows: 1 in results, 1 joined to the row of another field.");
    }
  }

  @Test
  void warnings_weeksFromAMonday_nameTheFirstWindowAndAStartThatWorks() throws IOException {
    String query =
        "SELECT SUM(kwh) FROM Meter WINDOW TUMBLING (SIZE 7 DAYS) WITH (START_TIME = '%s')";

    assertThat(String.join("\n", replay(query.formatted("2024-01-01")).warnings()))
        .contains("starts on Thursday 2024-01-04", "9 readings outside", "WEEK")
        .contains("START_TIME = '2023-12-28'");
    assertThat(replay(query.formatted("2023-12-28")).warnings())
        .singleElement()
        .asString()
        .contains("the first on Thursday 2023-12-28");
  }

  @Test
  void warnings_endInsideAWindow_nameAnEndThatTakesItIn() throws IOException {
    String query = "SELECT SUM(kwh) FROM Meter WINDOW TUMBLING (SIZE 1 HOUR)";
    assertThat(replay(query + " WITH (END_TIME = '2024-01-01 11:30')").warnings())
        .singleElement()
        .asString()
        .contains("3 readings outside", "END_TIME = '2024-01-01 12:00'");
  }

  private Replay replay(String query) throws IOException {
    job =
        ReplayJob.read(
            Files.writeString(dir.resolve("s.yaml"), schema),
            Files.writeString(dir.resolve("p.yaml"), "privacyPolicy: {kwh: open}"),
            Files.writeString(dir.resolve("q.sql"), query),
            null);
    ReadingsFile file =
        new ReadingsFile(
            InputFile.of(Files.writeString(dir.resolve("r.csv"), readings), StandardCharsets.UTF_8),
            new OwnerSource("home", null, Map.of()),
            InputOptions.parse("--time-column=time", "--duplicates=drop", "--skip-invalid"),
            job.schema(),
            job.queriedAttributes(),
            dir);
    report = file.report();
    Progress silent = new Progress(new PrintWriter(Writer.nullWriter()), false, () -> 0);
    sorted = file.sort(job.queries().get(0).windows(), line -> {});
    return new Replay(job, "r.csv", sorted, silent);
  }

  private RowAccount account(String query) throws IOException {
    replay(query);
    return account();
  }

  private RowAccount account() {
    ReplayPlan.Launch launch = new ReplayPlan(job, "r.csv", sorted).launches().get(0);
    return new RowAccount(launch.query().bound().base(), sorted, launch.due());
  }

  private static byte[] row(int endHour, String fields) {
    return "{'window_end':'2024-01-01T%d:00:00Z',%s}"
        .formatted(endHour, fields)
        .replace('\'', '"')
        .getBytes(StandardCharsets.UTF_8);
  }
}
