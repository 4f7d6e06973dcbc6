package io.zeph.cli.internal.init;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.zeph.cli.internal.daemon.Ran;
import io.zeph.query.internal.sql.Binder;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.query.internal.sql.Overflow;
import io.zeph.query.internal.sql.Sql;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Demands;
import io.zeph.shared.internal.plan.PolicyCheck;
import io.zeph.shared.internal.policyfile.PolicyParser;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.MetadataAttribute;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaDefaults;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.text.Durations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InitCommandTest {
  private static final Instant START = Instant.parse("2024-03-01T00:00:00Z");

  @TempDir Path folder;

  @Test
  void printedCommand_withAwkwardNamesEverywhere_givesTheRightRows() throws Exception {
    Path file =
        Files.writeString(
            folder.resolve("it's $(group) `x`.csv"),
            """
            --Meter ID;Date;Time;Énergie (kWh) #1: 'a' $HOME;select;null;Mode
            a;16/03/2024;17:00;0,25;1;yes;"- x: ""y"" #z"
            b;16/03/2024;17:00;0,50;2;no;null
            c;16/03/2024;17:00;1,00;3;no;null
            a;16/03/2024;18:00;2,00;4;no;null
            b;16/03/2024;18:00;4,00;5;no;null
            c;16/03/2024;18:00;8,00;6;no;null
            """);

    String command = Ran.zeph("init", "--input", file, "--output-dir", out()).succeeded();
    String rows = Ran.zeph(words(command.strip() + " --format csv").toArray()).succeeded();

    assertThat(schema().attribute("Mode").orElseThrow().symbols())
        .containsExactly("- x: \"y\" #z", "null");
    assertThat(rows.lines())
        .satisfiesExactly(
            header ->
                assertThat(header).contains("sum_Énergie_kWh_1_a_HOME", "sum_select", "share_null"),
            first ->
                assertThat(first).contains("T17:00:00Z,", ",released,3,", ",1.75,", ",6,2.0,3,"),
            second -> assertThat(second).contains(",released,3,", ",14.00,", ",15,5.0,3,"));
  }

  @Test
  void columns_getTheirTypes_andBoundsFarFromTheData() throws IOException {
    Ran ran =
        init(
            "row,home,time,kwh,temp,door,mode,zip,email,note\n"
                + rows(
                    60,
                    i ->
                        String.join(
                            ",",
                            "r" + i,
                            "h" + i % 6,
                            time(i / 6, 1800),
                            i == 7 ? "1.1670001" : "0.125",
                            i == 9 ? "NaN" : Integer.toString(i % 7 * 5 - 12),
                            i % 5 == 0 ? "on" : "off",
                            i % 4 == 0 ? "eco" : "boost",
                            "0" + (100 + i % 2),
                            "h" + i % 6 + "@example.org",
                            "secret " + i)));

    assertThat(ran.succeeded()).endsWith("--id-column home --time-column time\n");
    assertThat(ran.err()).contains("public", "rounded well outwards");
    assertThat(schema().attributes())
        .extracting(
            Attribute::name,
            Attribute::type,
            Attribute::scale,
            Attribute::min,
            Attribute::max,
            Attribute::optional)
        .containsExactly(
            tuple("kwh", Attribute.Type.DECIMAL, 3, 0L, 5000L, false),
            tuple("temp", Attribute.Type.INTEGER, 0, -50L, 50L, true),
            tuple("door", Attribute.Type.BOOLEAN, 0, 0L, 1L, false),
            tuple("mode", Attribute.Type.ENUM, 0, 0L, 1L, false));
    assertThat(schema().metadata()).extracting(MetadataAttribute::name).containsExactly("zip");
    assertThat(schema().yaml())
        .contains("Left out: 'email'", "Left out: 'note'")
        .doesNotContain("secret", "example.org");
    assertThat(schema().tickMillis()).isEqualTo(1_800_000);
    assertThat(schema().maxEventsPerTick()).isOne();
  }

  @ParameterizedTest
  @CsvSource({
    // Owners, readings of each, seconds between them; then tick, window and minimum population.
    "1, 48, 1800, 30m, 1h, 0",
    "1, 48, 3600, 1h, 1d, 0",
    "10, 4, 60, 1m, 1h, 10",
    "2, 4, 3600, 1h, 1h, 2",
    "5, 18, 10, 10s, 1m, 4",
    "12, 300, 3600, 1h, 1d, 10",
    "40, 3, 86400, 1d, 1d, 20",
    "3, 10, 604800, 1d, 7d, 3"
  })
  void terms_fitTheOwnersAndTheirPace(
      int owners, int each, int seconds, String tick, String window, int clients)
      throws IOException {
    init("device_id,ts,v\n"
            + rows(owners * each, i -> i / each + "," + time(i % each, seconds) + "," + i % 9))
        .succeeded();

    BoundQuery query = query("");
    Demands demands = check(query, read("policy.yaml")).value();
    assertThat(Durations.format(schema().tickMillis())).isEqualTo(tick);
    assertThat(Durations.format(query.disclosure().windows().size().meanMillis()))
        .isEqualTo(window);
    assertThat(demands.hidden() ? demands.clients() : 0).isEqualTo(clients);
    assertThat(demands.leastRoster()).isLessThanOrEqualTo(owners);
  }

  @Test
  void ownersWhoComeAndGo_leaveRoomForTheAssumedColluders() throws IOException {
    init("user,time,v\n"
            + rows(1200, i -> "u" + (i / 30 * 15 + i % 15) + "," + time(i / 15, 3600) + ",1"))
        .succeeded();

    Demands demands = check(query(""), read("policy.yaml")).value();
    assertThat(demands.clients()).isEqualTo(10);
    assertThat(demands.colludersAmong(600) + Demands.LEAST_HONEST).isLessThanOrEqualTo(15);
  }

  @Test
  void longFractions_loseTheDigitsThatCouldOverflowATotal() throws IOException {
    init("id,time,v\n"
            + rows(
                6000,
                i -> i % 200 + "," + time(i / 600 * 86_400 + i / 200 % 3, 1) + ",412345.678912"))
        .succeeded();

    assertThat(schema().attributes().get(0).scale()).isEqualTo(4);
    Overflow.require(query(""), 200);
  }

  @Test
  void adviceOnNoise_followedToTheLetter_isAllowed() throws IOException {
    init("id,time,v\n" + rows(36, i -> i % 12 + "," + time(i / 12, 3600) + ",1")).succeeded();
    String policy = read("policy.yaml");

    assertThat(policy).contains("trust the server", "WITH (EPSILON = 0.04)");
    String noisy = policy.replace("option: exact", "option: noisy");
    assertThat(check(query("WITH (EPSILON = 0.04)"), noisy).refused()).isNull();
    assertThat(check(query(""), noisy).isRefused()).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Use (kWh), Start, End/0.4, 2024-06-01T00:00Z, 2024-06-01T00:30Z | --time-column Start --column 'Use_kWh=Use (kWh)'
          wer,wann,v/x,2024-06-01 10:00,1/y,2024-06-01 10:00,1            | --id-column wer --time-column wann
          time,home,grid/1717236000,310,5/1717236060,290,7                | .csv --time-column time
          {"t":"2024-06-01T10:00Z","sensorId":7,"v":1}                    | --id-column sensorId --time-column t
          time,a b,a_b,stream_id/2024-06-01,1,2,3                         | --id-column stream_id --time-column time --column 'a_b_2=a b'
          ,table,_time,_value,_field,host/,0,2024-06-01T10:00Z,1.5,cpu,a/,1,2024-06-01T10:00Z,7,mem,a | --id-column host --time-column _time
          Van (datum);Van (tijd);Tot (datum);Tot (tijd);v/13-05-2024;23:45;14-05-2024;00:00;1 | --time-column 'Van (datum)' --time-column 'Van (tijd)'
          type,creationDate,startDate,v/a,2024-06-01 10:09,2024-06-01 10:00,1/b,2024-06-01 10:10,2024-06-01 10:01,1 | .csv --time-column startDate
          _start,_time,v/2024-06-01T00:00Z,2024-06-01T10:00Z,1            | --time-column _time
          start,at,v/2024-06-01,2024-06-01 10:00,1/2024-06-01,2024-06-01 11:00,1 | --time-column at
          Date;Time;v/13.05.2024;18.00.00;1/13.05.2024;19.00.00;2         | .csv --time-column Date --time-column Time
          PRM;Date de debut;Unite/12345678901234;13.05.2024;W/Horodate;Valeur/2024-05-13T10:00Z;7 | .csv --time-column Horodate
          created_at,entry_id,v/2024-06-01 10:00,1,5/2024-06-01 10:01,2,5 | .csv --time-column created_at
          Zählernummer;Zeit;v/11;2024-06-01 10:00;1/12;2024-06-01 10:00;2 | --id-column 'Zählernummer' --time-column Zeit
          time,101/2024-06-01 10:00,1                                     | --time-column time --column x101=101
          """)
  void idAndTime_areFound(String lines, String options) throws IOException {
    assertThat(init(lines.replace('/', '\n')).succeeded()).endsWith(options + "\n");
  }

  @Test
  void givenOptions_areFollowedAndPrinted() throws IOException {
    Path homes = Files.writeString(folder.resolve("homes.csv"), "nr,Tariff type\n1,day\n2,night\n");

    Ran ran =
        init(
            "nr,day,Use\n1,01/02/2024,-9999\n2,01/02/2024,3\n",
            "--id-column",
            "nr",
            "--metadata",
            homes,
            "--time-zone",
            "Europe/Berlin",
            "--time-format",
            "day-first",
            "--missing",
            "-9999",
            "--column",
            "kwh=use");

    assertThat(ran.succeeded())
        .contains(
            "--metadata " + homes,
            "--time-format day-first",
            "--missing -9999",
            "--column kwh=use",
            "'Tariff_type=Tariff type'");
    assertThat(schema().attributes())
        .extracting(Attribute::name, Attribute::min)
        .containsExactly(tuple("kwh", 0L));
    assertThat(query("").disclosure().windows().zone()).isEqualTo("Europe/Berlin");
  }

  @Test
  void query_addsUpNeitherCountersNorDifferentRegisters() throws IOException {
    init("meter,time,register,kwh,total\n"
            + rows(
                60, i -> "m," + time(i / 2, 900) + "," + (i % 2 == 0 ? "in" : "out") + ",1," + i))
        .succeeded();

    assertThat(read("query.sql"))
        .contains("SUM(kwh BY register)", "'total' only rises")
        .doesNotContain("SUM(total");
    assertThat(check(query(""), read("policy.yaml")).refused()).isNull();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          id,time,v;a,01/02/2024 10:00,1                                    | --time-format
          id,time,v;a,2024-02-01 10:00,"1,234"                              | --decimal-mark
          id,time,v;a,2024-02-01,1;a,2024-02-02,2;a,2024-02-03,ERR          | --missing
          id,time,v;a,2024-02-01 10:00,1;a,2024-02-01 10:00,1               | --duplicates
          id,time,v;a,2024-02-01,0.5 kWh;a,2024-02-02,$7                    | their unit taken off
          year,month,day,v;2024,2,1,1                                       | join the date
          id,v;a,1                                                          | --time-column
          id,time;a,2024-02-01                                              | no column besides
          day,00:00-00:15,00:15-00:30;2024-02-01,1,2                        | one row for each reading
          """)
  void doubt_isNamed_andNothingIsWritten(String lines, String advice) throws IOException {
    init(lines.replace(';', '\n')).failed(2, advice);

    assertThat(out()).doesNotExist();
  }

  @ParameterizedTest
  @CsvSource({
    "120/80, 121/80, 2",
    "0:30:10, 0:31:10, 2",
    "1.5 m3, 1.6 m3, 2",
    "71.35, ERR, 2",
    "flu, asthma, 0"
  })
  void readingsWrittenAsText_areNotPublished(String one, String other, int rowsMore)
      throws IOException {
    String cells =
        "id,time,v,w\n"
            + rows(
                2 + rowsMore,
                i -> (rowsMore == 0 ? i : 0) + "," + time(i, 60) + ",1," + (i == 0 ? one : other));
    init(cells).succeeded();

    assertThat(read("schema.yaml")).contains("Left out: 'w'").doesNotContain(one, "name: w");
  }

  @Test
  void query_addsUpNeitherKindsOfMeasurementNorACounterWithItsNewestRowFirst() throws IOException {
    init("type,time,value,total\n"
            + rows(14, i -> (i % 2 == 0 ? "steps," : "pulse,") + time(-i, 900) + ",60," + (99 - i)))
        .succeeded();

    assertThat(read("query.sql")).contains("SUM(value BY type)").doesNotContain("SUM(total");
  }

  @Test
  void influxExport_getsAnAttributeForEachField() throws IOException {
    init("""
    ,result,table,_time,_value,_field,host
    ,_result,0,2024-06-01T10:00Z,1.5,cpu,a
    ,_result,1,2024-06-01T10:00Z,700,mem,a
    ,_result,2,2024-06-01T10:00Z,busy,state,a
    """)
        .succeeded();

    assertThat(schema().attributes())
        .extracting(Attribute::name, Attribute::type)
        .containsExactly(
            tuple("cpu", Attribute.Type.DECIMAL),
            tuple("mem", Attribute.Type.INTEGER),
            tuple("state", Attribute.Type.ENUM));
    assertThat(schema().maxEventsPerTick()).isOne();
  }

  @Test
  void existingFileOrLink_isKept_andNoOtherIsWritten() throws IOException {
    Path query = Files.createDirectory(out()).resolve("query.sql");
    Files.createSymbolicLink(query, folder.resolve("elsewhere"));

    init("time,v\n2024-02-01,1\n").failed(2, "query.sql exists", "--output-dir");

    assertThat(out().toFile().list()).containsExactly("query.sql");
    assertThat(folder.resolve("elsewhere")).doesNotExist();
  }

  private Ran init(String content, Object... options) throws IOException {
    Path file = Files.writeString(folder.resolve("readings.csv"), content);
    return Ran.zeph(
        Stream.concat(Stream.of("init", "--input", file, "--output-dir", out()), Stream.of(options))
            .toArray());
  }

  private Path out() {
    return folder.resolve("new");
  }

  private String read(String name) throws IOException {
    return Files.readString(out().resolve(name));
  }

  private Schema schema() throws IOException {
    return SchemaDefaults.SAFE.apply("schema", SchemaParser.parse("schema", read("schema.yaml")));
  }

  private BoundQuery query(String more) throws IOException {
    return Binder.bind(
        Sql.parseQuery("query", read("query.sql").replace(";\n", " " + more)), List.of(schema()));
  }

  private Checked<Demands> check(BoundQuery query, String policy) throws IOException {
    return PolicyCheck.of(
        query.outputMap(),
        "app",
        Protocol.PAIRWISE,
        PolicyParser.parse("policy", policy, schema()).policy());
  }

  /** The arguments that a real shell makes of a command. */
  private List<String> words(String command) throws IOException {
    Path script =
        Files.writeString(
            folder.resolve("command.sh"), "zeph() { printf '%s\\n' \"$@\"; }\n" + command);
    Process shell = new ProcessBuilder("sh", script.toString()).start();
    return new String(shell.getInputStream().readAllBytes(), UTF_8).lines().toList();
  }

  private static String rows(int count, IntFunction<String> row) {
    return IntStream.range(0, count).mapToObj(row).collect(Collectors.joining("\n", "", "\n"));
  }

  private static String time(int step, long seconds) {
    return START.plusSeconds(step * seconds).toString();
  }
}
