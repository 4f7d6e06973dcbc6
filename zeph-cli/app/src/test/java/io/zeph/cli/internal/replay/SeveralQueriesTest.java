package io.zeph.cli.internal.replay;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.cli.internal.broker.EmbeddedBroker;
import io.zeph.cli.internal.daemon.Ran;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Replay with a file of several queries. */
@Timeout(180)
class SeveralQueriesTest {
  private static final String BY_TARIFF =
      "CREATE STREAM ByTariff AS SELECT tariff, SUM(kwh) AS total"
          + ReplayFiles.HOURLY
          + " GROUP BY tariff;\n";
  private static final String TWO_HOURS =
      "CREATE STREAM Two AS SELECT SUM(kwh) AS total FROM Meter WINDOW TUMBLING (SIZE 2 HOURS);\n";

  private static EmbeddedBroker broker;

  @TempDir Path dir;
  private ReplayFiles files;

  @BeforeAll
  static void startBroker(@TempDir Path brokerDir) {
    broker = EmbeddedBroker.start(brokerDir);
  }

  @AfterAll
  static void stopBroker() {
    broker.close();
  }

  @BeforeEach
  void writeFiles() {
    files = new ReplayFiles(dir);
    files.readings =
        """
        home,time,kwh,tariff
        a,2013-11-05 18:00,1,Std
        b,2013-11-05 18:00,2,Std
        c,2013-11-05 18:30,3,Std
        d,2013-11-05 18:30,9,ToU
        a,2013-11-05 19:00,4,Std
        b,2013-11-05 19:00,5,Std
        c,2013-11-05 19:30,6,Std
        """;
  }

  @Test
  void replay_finestQueryLast_feedsTheRestAndPrintsInTheOrderOfTheFile() throws IOException {
    files.query =
        "CREATE STREAM Peak AS SELECT tariff, MAX(total) AS peak FROM ByTariff WINDOW TUMBLING"
            + " (SIZE 2 HOURS) GROUP BY tariff;\n"
            + TWO_HOURS
            + "CREATE STREAM None AS SELECT SUM(kwh) AS total"
            + ReplayFiles.HOURLY
            + " HAVING SUM(kwh) > 99;\n"
            + BY_TARIFF;

    Ran ran = replay("jsonl");

    assertThat(ran.succeeded().replace("2013-11-05T", "").replace(":00:00Z", "").replace('"', '\''))
        .isEqualTo(
            """
            {'query':'Peak','window_start':'18','window_end':'20','status':'released','contributors':3,'tariff':'Std','peak':15.000}
            {'query':'Peak','window_start':'18','window_end':'20','status':'withheld','reason':'population_below_minimum','tariff':'ToU'}
            {'query':'Two','window_start':'18','window_end':'20','status':'partial','contributors':3,'total':21.000}
            {'query':'ByTariff','window_start':'18','window_end':'19','status':'released','contributors':3,'tariff':'Std','total':6.000}
            {'query':'ByTariff','window_start':'18','window_end':'19','status':'withheld','reason':'population_below_minimum','tariff':'ToU'}
            {'query':'ByTariff','window_start':'19','window_end':'20','status':'released','contributors':3,'tariff':'Std','total':15.000}
            {'query':'ByTariff','window_start':'19','window_end':'20','status':'withheld','reason':'population_below_minimum','tariff':'ToU'}
            """);
    assertThat(ran.err())
        .contains(
            "Peak: derived from ByTariff.",
            "Two: derived from ByTariff.",
            "r.csv has 7 rows: 6 in results, 1 in withheld windows.",
            ": 7 rows.");
  }

  @Test
  void replay_homesOwnTotalsBesideTheirSum_derivesTheSumAndPrintsOneCsvHeader() throws IOException {
    files.schema += "  - {name: own, option: stream-aggregate, window: [1h]}\n";
    files.policy = "privacyPolicy: {kwh: {option: own, window: 1h}}";
    files.query =
        TWO_HOURS
            + "CREATE STREAM Own AS SELECT STREAM_ID AS home, SUM(kwh) AS total FROM Meter WINDOW"
            + " TUMBLING (SIZE 2 HOURS) GROUP BY STREAM_ID;";

    List<String> lines = replay("csv").succeeded().lines().toList();

    List<String> header = List.of(lines.get(0).split(","));
    assertThat(header).startsWith("query", "window_start").doesNotHaveDuplicates();
    assertThat(lines.stream().skip(1).map(line -> line.split(",", -1)))
        .map(
            cells ->
                cells[0]
                    + " "
                    + cells[header.indexOf("home")]
                    + " "
                    + cells[header.indexOf("total")])
        .containsExactly("Two  30.000", "Own a 5.000", "Own b 7.000", "Own c 9.000", "Own d 9.000");
  }

  @Test
  void replay_noisyDayOfWhichTheFileHasTwoHours_addsUpThoseHoursInATableOfItsOwn()
      throws IOException {
    files.policy = "privacyPolicy: {kwh: {option: noisy, clients: 3, window: 1h}}";
    files.query =
        "CREATE STREAM Daily WITH (EPSILON = 0.5) AS SELECT COUNT(kwh) AS n FROM Meter WINDOW"
            + " TUMBLING (SIZE 1 DAY);\n"
            + "CREATE STREAM Hourly WITH (EPSILON = 0.5) AS SELECT COUNT(kwh) AS n"
            + ReplayFiles.HOURLY;

    Ran ran = replay("table");

    String[] tables = ran.succeeded().split("\n\n", -1);
    assertThat(tables).hasSize(2).allMatch(table -> table.startsWith("query "));
    assertThat(tables[0].lines().skip(2))
        .singleElement()
        .asString()
        .startsWith("Daily")
        .contains("partial");
    assertThat(tables[1].lines().skip(2))
        .hasSize(2)
        .allMatch(line -> line.matches("Hourly .*released.*"));
    assertThat(ran.err()).contains("Daily: derived from Hourly.");
  }

  @Test
  void replay_oneHoppingQuery_addsUpItsOwnSteps() throws IOException {
    files.query =
        "SELECT SUM(kwh) AS total FROM Meter WINDOW HOPPING (SIZE 2 HOURS, ADVANCE BY 1 HOUR)";

    Ran ran = replay("jsonl");

    assertThat(ran.succeeded().lines())
        .singleElement()
        .asString()
        .startsWith("{\"window_start\"")
        .contains("\"total\":30.000");
    assertThat(ran.err()).contains("7 in the steps of hopping windows");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          2 | q.sql:2:3: each of several queries needs a name | SELECT SUM(kwh) @
          2 | q.sql:2:3: an earlier query has the name        | CREATE STREAM bytariff AS SELECT SUM(kwh) @
          2 | q.sql:2:33: unknown                             | CREATE STREAM B AS SELECT SUM(watts) @
          2 | q.sql:2:3: the rows of several queries already  | CREATE STREAM B AS SELECT SUM(kwh) AS query @
          2 | q.sql:1:1: replay runs only SELECT              | SHOW QUERIES
          2 | q.sql:2:3: B reads its own rows                 | CREATE STREAM B AS SELECT x FROM C; CREATE STREAM C AS SELECT x FROM B
          2 | q.sql:2:3: no window with readings              | CREATE STREAM B AS SELECT SUM(kwh) @ WITH (START_TIME = '2020-01-01')
          3 | q.sql:2:3: the policy in                        | CREATE STREAM B AS SELECT kwh FROM Meter
          3 | Add a query that feeds both                     | CREATE STREAM B AS SELECT VAR_POP(kwh) @
          """)
  void replay_faultInTheSecondQuery_isPlacedBeforeAnythingStarts(
      int code, String message, String second) throws IOException {
    files.query = BY_TARIFF + "  " + second.replace(" @", ReplayFiles.HOURLY);
    Path kept = dir.resolve("kept");

    files.replay("--data-dir", kept).failed(code, message);

    assertThat(kept).doesNotExist();
  }

  private Ran replay(String format) throws IOException {
    return files.replay("--format", format, "--bootstrap-server", broker.bootstrapServers());
  }
}
