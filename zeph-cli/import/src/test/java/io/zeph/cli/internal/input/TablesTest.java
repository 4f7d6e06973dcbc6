package io.zeph.cli.internal.input;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.cli.internal.input.table.InputFile;
import io.zeph.cli.internal.input.table.InputRow;
import io.zeph.cli.internal.input.table.InputTable;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Several tables in a file, JSON lines, and the columns that attributes come from. */
class TablesTest {
  private static final String INFLUX =
      """
      #group,false,false,true,true,false,false,true,true
      #datatype,string,long,dateTime:RFC3339,dateTime:RFC3339,dateTime:RFC3339,double,string,string
      #default,_result,,,,,,,
      ,result,table,_start,_stop,_time,_value,_field,home
      ,,0,2024-05-01T00:00:00Z,2024-05-02T00:00:00Z,2024-05-01T10:00:00Z,1.5,energy,a

      #group,false,false,true,true,true,true,false,false
      #datatype,string,long,dateTime:RFC3339,dateTime:RFC3339,string,string,double,dateTime:RFC3339
      #default,_result,,,,b,,,
      ,result,table,_start,_stop,home,_field,_value,_time
      ,,1,2024-05-01T00:00:00Z,2024-05-02T00:00:00Z,,energy,2,2024-05-01T11:00:00Z
      """
          .replace("\n", "\r\n");
  private static final String VOLTS =
      ",,2,2024-05-01T00:00:00Z,2024-05-02T00:00:00Z,a,volts,12,2024-05-01T10:00:00Z\r\n";
  private static final List<String> BOTH =
      List.of("a 2024-05-01T10:00Z 1500", "b 2024-05-01T11:00Z 2000");

  private Inputs inputs;

  @BeforeEach
  void prepare(@TempDir Path dir) {
    inputs = new Inputs(dir);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "home,time,steps,kwh~b,2024-05-01 11:00,7,2",
        "~Second export~~STEPS,Kwh,time,home,note~7,2,2024-05-01 11:00,b,x",
        "kwh;steps;time;home~2,0;7;2024-05-01 11:00;b",
        "# time,home,steps,kwh~2024-05-01 11:00,b,7,2"
      })
  void secondHeader_inAnotherOrder_rulesItsRows(String second) {
    String first = "home,time,kwh,steps\na,2024-05-01 10:00,1,9\n";
    assertThat(inputs.rows(first + second.replace('~', '\n')))
        .containsExactly("a 2024-05-01T10:00Z 1000 9", "b 2024-05-01T11:00Z 2000 7");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"home,time,gas|any attribute", "meter,time,kwh|'home'", "~meter,when,gas|'home'"},
      quoteCharacter = '`')
  void secondHeader_ofAnotherTable_neverLendsItsValues(String header, String lacking) {
    String text =
        "home,time,kwh\na,2024-05-01 10:00,1\n"
            + header.replace('~', '\n')
            + "\nb,2024-05-01 11:00,2\n";
    assertThatThrownBy(() -> inputs.rows(text))
        .hasMessageContainingAll("the table that starts on line", lacking);
    assertThat(inputs.rows(text, "--skip-invalid")).containsExactly("a 2024-05-01T10:00Z 1000");
    assertThat(inputs.report.invalid()).isEqualTo(1);
  }

  @Test
  void influx_annotatedTables_areReadByNameWithTheirDefaults() {
    inputs.timeColumns = List.of("_time");
    assertThat(inputs.rows(INFLUX, "--column", "kwh=_value")).isEqualTo(BOTH);
    assertThat(inputs.rows(INFLUX.replace("energy", "kwh"))).isEqualTo(BOTH);
    assertThat(inputs.report.warnings()).isEmpty();
  }

  @Test
  void influx_twoFields_areNeverAddedUp() {
    inputs.timeColumns = List.of("_time");
    assertThatThrownBy(() -> inputs.rows(INFLUX + VOLTS, "--column=kwh=_value", "--skip-invalid"))
        .hasMessageContainingAll("in.csv:12:", "'energy' and 'volts'", "--column kwh=FIELD");
    assertThatThrownBy(() -> inputs.rows(INFLUX + VOLTS))
        .hasMessageContaining("--column kwh=FIELD, with 'energy' or 'volts'");
    assertThat(inputs.rows(INFLUX + VOLTS, "--column=kwh=energy")).isEqualTo(BOTH);
    assertThat(inputs.report.otherFields()).isEqualTo(1);
  }

  @Test
  void influx_overlappingExports_areDuplicatesWhateverTheirRange() {
    inputs.timeColumns = List.of("_time");
    String later = INFLUX.replace("05-02", "05-03").replace(",,0,", ",,7,");
    assertThat(inputs.rows(INFLUX + "\r\n" + later, "--column=kwh=energy", "--duplicates=drop"))
        .isEqualTo(BOTH);
  }

  @Test
  void jsonLines_anyOrderNestingAndNulls_giveTheRows() {
    String text =
        """
        // exported
        {"home": "a", "time": "2024-05-01T10:00:00Z", "data": {"kWh": 1.5, "tags": [1, {}]}}

        {"data": {"kWh": "2"}, "steps": 7, "time": 1714561200000, "HOME": 12}
        {"home": "c", "time": "2024-05-01T12:00:00Z", "data": {"kWh": NaN}, "steps": null}
        """;
    assertThat(inputs.rows(text, "--column", "kwh=data.kwh"))
        .containsExactly(
            "a 2024-05-01T10:00Z 1500", "12 2024-05-01T11:00Z 2000 7", "c 2024-05-01T12:00Z none");
    assertThatThrownBy(() -> inputs.rows(text))
        .hasMessageContainingAll("no field is named 'kwh'", "'data.kWh'", "--column kwh=");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          [~{"home": "a", "kwh": 7.77}~]                                | jq -c '.[]'
          {~"home": "a"~}                                               | jq -c '.'
          {"home": "a", "time": 1714561200, "kwh": 7.77,}               | in.csv:1: the line is not one JSON object
          {"kwh": {"v": 7.77}, "home": "a", "time": 1714561200}~{"kwh": 1} | in.csv:1: kwh is nested
          {"home": "a", "time": 1714561200, "kwh": [7.77]}              | kwh is not a number
          {"home": "a", "time": 1714561200, "kwh": 1}~{"kwh": 7.77}     | in.csv:2: the object has no field 'home'
          """)
  void jsonLines_fault_isNamedWithoutTheReading(String lines, String message) {
    assertThatThrownBy(() -> inputs.rows(lines.replace('~', '\n')))
        .hasMessageContaining(message)
        .hasMessageNotContaining("7.7");
  }

  @Test
  void noIdColumn_isOneStreamNamedAfterTheFile() {
    inputs.idColumn = null;
    inputs.name = "june.2024.csv";
    inputs.timeColumns = List.of("Start");
    String text =
        "Start,June\n\nUse (kWh), Cost (p/kWh), Start\n0.412, 7, 2024-06-01T00:00:00+01:00\n";
    assertThat(inputs.rows(text)).containsExactly("june.2024 2024-05-31T23:00Z 412");
    assertThat(inputs.report.warnings()).containsExactly("reading kwh from the column 'Use (kWh)'");
  }

  @Test
  void column_twoWithTheUnit_mustBeChosen() {
    String text = "home,time,In (kWh),Out (kWh),Plan\na,2024-05-01 10:00,1,2,ToU\n";
    assertThatThrownBy(() -> inputs.rows(text)).hasMessageContaining("--column kwh=HEADER");
    SortedReadings readings = inputs.sort(text, "--column=kwh=out (kwh)", "--column=tariff=Plan");
    assertThat(Inputs.rows(readings)).containsExactly("a 2024-05-01T10:00Z 2000");
    assertThat(readings.owners()).containsExactly(new Owner("a", Map.of("tariff", "ToU")));
  }

  @ParameterizedTest
  @CsvSource({
    "kwh, is not ATTRIBUTE=HEADER",
    "kw=x, Did you mean kwh?",
    "steps=Steps taken, which --column names",
    "tariff=Plan, which --column names"
  })
  void column_thatNamesNothing_isRefused(String option, String message) {
    assertThatThrownBy(() -> inputs.rows("home,time,kwh\na,2024-05-01 10:00,1", "--column", option))
        .hasMessageContaining(message);
  }

  @Test
  void wideTable_asksForOneRowForEachReading() {
    inputs.timeColumns = List.of("Day");
    assertThatThrownBy(() -> inputs.rows("Day;00:00-00:15;00:15-00:30\n13/09/2024;7,77;7,77\n"))
        .hasMessageContaining("one row for each reading");
    String hours =
        IntStream.rangeClosed(1, 24).mapToObj(i -> ",H" + i).collect(Collectors.joining());
    assertThatThrownBy(() -> inputs.rows("home,Day" + hours + "\na,2024-09-13" + ",1".repeat(24)))
        .hasMessageContaining("one row for each reading");
  }

  @Test
  void rowThatStartsWithAHash_isReadWithAWarning() {
    assertThat(inputs.rows("home,time,kwh\n#12,2024-05-01 10:00,1\n# b\n"))
        .containsExactly("#12 2024-05-01T10:00Z 1000");
    assertThat(inputs.report.warnings()).singleElement().asString().contains("in.csv:2:", "#");
  }

  @Test
  void linesThatLookLikeReadingsButAreNotRead_areCounted() {
    String text =
        "a,2024-05-01 09:00,1~home,time,kwh~a,2024-05-01 10:00,2~# a,2024-05-01 11:00,3~Sum,,6";
    assertThat(inputs.rows(text.replace('~', '\n'))).containsExactly("a 2024-05-01T10:00Z 2000");
    assertThat(inputs.report.notes()).isEqualTo(3);
    assertThat(inputs.report.warnings()).singleElement().asString().contains("in.csv:1:", "2 more");
  }

  @Test
  void influx_annotationsForItsWriteCommand_areUnderstood() {
    String table = "#datatype tag,dateTime:RFC3339,double\n#default a,,\nhome,time,kwh\n";
    String text = table + ",2024-05-01T10:00:00Z,1.5\n\n" + table + "b,2024-05-01T11:00:00Z,2\n";
    assertThat(inputs.rows(text)).isEqualTo(BOTH);
  }

  @Test
  void oneWordHeading_doesNotHideTheNextTablesHeader() {
    String text =
        "home,time,kwh~a,2024-05-01 10:00,1.5~~Sleep~who,start,hours~a,2024-05-01 23:00,7~";
    assertThat(inputs.rows(text.replace('~', '\n'), "--skip-invalid"))
        .containsExactly("a 2024-05-01T10:00Z 1500");
    assertThat(inputs.report.warnings().get(0)).contains("table that starts on line 5");
  }

  @Test
  void pipe_whosePointTurnsOutToMarkThousands_stops() {
    String text = "time;steps;kwh\n2024-05-01 10:00;1;1.234\n2024-05-01 11:00;1;1.234,5\n";
    assertThatThrownBy(() -> inputs.pipe(text))
        .hasMessageContainingAll("stdin:3:", "--decimal-mark comma");
  }

  @Test
  void pipe_withTitlesAndABrokenLine_goesOnAndWarns() {
    String text = "sep=;~Export~time;kwh~2024-05-01 10:00;\"1~2024-05-01 11:00;1,5~";
    assertThat(inputs.pipe(text.replace('~', '\n'), "--skip-invalid"))
        .containsExactly("2024-05-01T11:00Z 1500");
    assertThat(inputs.warned).hasSize(2).anyMatch(each -> each.startsWith("skipped stdin:4:"));
    assertThat(inputs.warned.toString()).contains("no column holds steps");
  }

  @ParameterizedTest
  @ValueSource(strings = {"on;7.77", "kwh=7.77", "x7.77,true"})
  void pipe_withoutAHeader_showsNoneOfItsCells(String line) {
    inputs.timeColumns = List.of();
    assertThatThrownBy(() -> inputs.pipe(line + "\n"))
        .hasMessageContaining("no column is named 'kwh'")
        .hasMessageNotContaining("7.7");
  }

  @Test
  void unknownColumns_areFoundBelowTitles() {
    String text = "Meter;17\n\nhome;Date;kwh\n;;kWh\na;13.05.2024;1,5\nTotal;;1,5\n";
    Path file = inputs.write("in.csv", text.getBytes(StandardCharsets.UTF_8));
    List<InputRow> rows = new ArrayList<>();
    InputTable.withUnknownColumns(InputFile.of(file, StandardCharsets.UTF_8)).forEach(rows::add);
    assertThat(rows).extracting(InputRow::cells).containsExactly(List.of("a", "13.05.2024", "1,5"));
    assertThat(rows.get(0).header().names()).containsExactly("home", "Date", "kwh");
  }
}
