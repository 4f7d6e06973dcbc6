package io.zeph.cli.internal.input;

import static io.zeph.cli.internal.input.Inputs.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.shared.InvalidInputException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReadingsFileTest {
  private static final String SCHEMA = Inputs.SCHEMA + "maxEventsPerTick: 1\n";
  private static final String CLEAN =
      """
      home,time,kwh
      b,2013-11-13 00:30,0.25
      é,2013-11-04 00:00,1.125
      b,2013-11-04 00:00,
      """;
  private static final List<String> CLEAN_ROWS =
      List.of("é 2013-11-04T00:00Z 1125", "b 2013-11-04T00:00Z none", "b 2013-11-13T00:30Z 250");

  @TempDir Path dir;
  private Inputs inputs;

  @BeforeEach
  void prepare() {
    inputs = new Inputs(dir);
    inputs.schema = SCHEMA;
  }

  static Stream<Named<UnaryOperator<String>>> waysToSave() {
    return Stream.of(
        Named.of("clean", text -> text),
        Named.of("CRLF", text -> text.replace("\n", "\r\n")),
        Named.of("CR", text -> text.replace("\n", "\r")),
        Named.of("no final line end", String::strip),
        Named.of("tabs", text -> text.replace(',', '\t')),
        Named.of("semicolons", text -> text.replace(',', ';')),
        Named.of("decimal commas", text -> text.replace(',', ';').replace('.', ',')),
        Named.of(
            "quotes and spaces",
            text -> text.replace(",", "\" , \"").replaceAll("(?m)^.+$", "\"$0\"")),
        Named.of("titles", text -> "sep=,\nMy \"report\n# by home; by time\n,,\n" + text),
        Named.of("declared separator", text -> "sep=^\n" + text.replace(',', '^')),
        Named.of("comments", text -> text.replace("\n", "\n# it's \"late, 2013-11-04\n")),
        Named.of("header as a comment", text -> "# " + text),
        Named.of("labelled footers", text -> text + "\nMade by Acme, Inc\nRows: 3\n\nCount,3\n"),
        Named.of(
            "joined files with titles",
            text -> "Since,2013\n" + text.replace("é", "Since,2013-11-04\nhome,time,kwh\né")),
        Named.of("no-break spaces", text -> text.replace(' ', '\u00a0')),
        Named.of("units", text -> text.replace("kwh\n", "kwh\n,UTC,kWh\n")),
        Named.of(
            "footers", text -> text + "Total,,1.375\n\nExported on 2013-11-14\n(3 rows)\n\u001a"),
        Named.of(
            "formulas", text -> text.replace("b,", "=\"b\",").replace("é,", "\"=\"\"é\"\"\",")),
        Named.of("blank rows", text -> text.replace("\n", "\n\n  \n,,\n")),
        Named.of("header's case", text -> text.replace("home,time,kwh", " Home ,TIME,kWh\u00a0")),
        Named.of("other columns", text -> text.replaceAll("(?m)^.+$", "x,$0,")),
        Named.of("joined files", text -> text.replace("é", "\ufeffhome,time,kwh\né")),
        Named.of("separate accents", text -> text.replace("é", "e\u0301")),
        Named.of("exponents", text -> text.replace("0.25", "2.5E-1").replace("1.125", "1.1250001")),
        Named.of("NA", text -> text.replace(",\n", ",NA\n")),
        Named.of("N/A", text -> text.replace(",\n", ",n/a\n")),
        Named.of("null", text -> text.replace(",\n", ",NULL\n")),
        Named.of(
            "day first",
            text -> text.replace("2013-11-13", "13.11.2013").replace("2013-11-04", "4/11/2013")),
        Named.of(
            "month first",
            text -> text.replace("2013-11-13", "11-13-2013").replace("2013-11-04", "11/04/13")),
        Named.of("some epoch times", text -> text.replace("2013-11-04 00:00", "1383523200000")));
  }

  @ParameterizedTest
  @MethodSource("waysToSave")
  void sort_fileAsPeopleSaveIt_givesTheCleanRows(UnaryOperator<String> save) {
    assertThat(rows(read(save.apply(CLEAN)))).isEqualTo(CLEAN_ROWS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void sort_byteOrderMark_givesTheCleanRows(Charset charset) {
    assertThat(rows(inputs.sort(("\ufeff" + CLEAN).getBytes(charset)))).isEqualTo(CLEAN_ROWS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"windows-1252", "UTF-16LE"})
  void sort_otherEncoding_namesTheOptionThatReadsIt(Charset charset) {
    byte[] bytes = CLEAN.getBytes(charset);
    assertThatThrownBy(() -> inputs.sort(bytes))
        .hasMessageContainingAll("this is not UTF-8 text", "--encoding " + charset.name())
        .hasMessageNotContaining("--skip-invalid");
    assertThat(rows(inputs.sort(bytes, "--encoding", charset.name()))).isEqualTo(CLEAN_ROWS);
  }

  @Test
  void sort_headerInAnotherEncoding_namesTheOption() {
    byte[] bytes = CLEAN.replace("kwh", "Zähler").getBytes(StandardCharsets.ISO_8859_1);
    assertThatThrownBy(() -> inputs.sort(bytes, "--column=kwh=Zähler"))
        .hasMessageContainingAll("in.csv:1: this is not UTF-8 text", "--encoding");
  }

  @Test
  void sort_gzip_isUnpackedByItsName() throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(CLEAN.getBytes(StandardCharsets.UTF_16));
    }
    assertThatThrownBy(() -> inputs.sort(packed.toByteArray())).hasMessageContaining(".gz");
    inputs.name = "in.csv.gz";
    assertThat(rows(inputs.sort(packed.toByteArray()))).isEqualTo(CLEAN_ROWS);
    assertThatThrownBy(() -> inputs.sort(Arrays.copyOf(packed.toByteArray(), packed.size() - 9)))
        .hasMessageContaining("not a whole gzip file");
  }

  @ParameterizedTest
  @ValueSource(strings = {"?", "--", "NaN", "#N/A", "\\N", "None", "unknown", "UNAVAILABLE"})
  void sort_defaultMarker_keepsTheRowsOtherValues(String marker) {
    assertThat(inputs.rows("kwh,home,time,steps\n" + marker + ",a,2013-11-04 10:00,7\n"))
        .containsExactly("a 2013-11-04T10:00Z none 7");
  }

  @Test
  void sort_naInAText_isNamibiaUnlessItIsAGivenMarker() {
    String text = "home,time,kwh,country,tariff\nNA,2013-11-04 10:00,1,NA,\n";
    assertThat(read(text).owners()).containsExactly(new Owner("NA", Map.of("country", "NA")));
    assertThat(inputs.sort(text.replace("\nNA", "\na"), "--missing", "NA").owners())
        .containsExactly(new Owner("a", Map.of()));
  }

  @Test
  void sort_givenMarkers_replaceTheDefaults() {
    String text = "home,time,kwh,steps\na,2013-11-04 10:00,-9999.0,--\n";
    assertThatThrownBy(() -> read(text))
        .hasMessageContaining("--missing")
        .hasMessageNotContaining("--skip-invalid")
        .hasMessageNotContaining("9999");
    assertThatThrownBy(() -> inputs.sort(text, "--missing", "-9999"))
        .hasMessageContaining("steps is not a number");
    assertThat(inputs.rows(text, "--missing", "--", "--missing", "-9999"))
        .containsExactly("a 2013-11-04T10:00Z none");
  }

  @Test
  void sort_unquotedDecimalCommaBeforeAnEmptyCell_isRefused() {
    assertThatThrownBy(
            () -> read("home,time,kwh,steps\na,2013-11-04 10:00,1,\na,2013-11-04 11:00,1,5,\n"))
        .hasMessageContaining("in.csv:3: the row has 5 cells");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          c,2013-11-04 00:00,77.7      | kwh is outside its range of 0 to 20
          c,2013-11-04 00:00,7.77x     | kwh is not a number
          c,2013-11-04 00:00,7,77      | the row has 4 cells and the header 3
          c,2013-11-04 00:00           | the row ends after 2
          ,2013-11-04 00:00,7.77       | the id is missing
          Count,7                      | the row ends after 2
          c,,7.77                      | the time is missing
          c;2013-11-04 00:00;7.77      | the row ends after 1
          5.41E+17,2013-11-04 00:00,1  | a spreadsheet has rounded the id
          b,2013-11-04 00:29,7.77      | than the schema's maxEventsPerTick of 1
          """)
  void sort_invalidRow_stopsOrIsSkipped(String row, String cause) {
    String text = "Title\n" + CLEAN.replace("kwh\n", "kwh\n\n") + row + "\n";
    assertThatThrownBy(() -> read(text))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("in.csv:7: ", cause)
        .hasMessageNotContaining("7.7");

    SortedReadings readings = inputs.sort(text, "--skip-invalid");
    assertThat(rows(readings)).isEqualTo(CLEAN_ROWS);
    assertThat(readings.owners()).extracting(Owner::id).containsExactly("b", "é");
    assertThat(inputs.report.invalid()).isEqualTo(1);
  }

  @Test
  void sort_lineBreaksInsideCells_areCounted() {
    String text = "home,'a~note',time,kwh~a,'x~~y',2013-11-04 10:00,1~b,,never,1~";
    assertThatThrownBy(() -> read(text.replace('\'', '"').replace("~", "\r\n")))
        .hasMessageContaining("in.csv:6: the time");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ``                                                | in.csv: the file is empty
          home,time,kwh                                     | no rows below its header
          home,tim,kwh                                      | in.csv:1: no column is named 'time'. Did you mean tim?
          home,time,watts~a,2013-11-04 10:00,1              | 'kwh', which the query reads. The header has 'home', 'time', 'watts'
          home,time,KWH,Kwh~a,2013-11-04 10:00,1,1          | more than one column is named 'kwh'
          home,time,kwh~a,never,1                           | no row is valid
          home,time,kwh,note~a,2013-11-04,1,"x~b,2013-11-04 | in.csv:2: cannot tell where this row ends
          home,time,kwh~a,2013-11-13 10:00,1~a,4/11/2013,1        | in.csv:3: the date 4/11/2013 is ambiguous
          home,time,kwh~a,13/4/2013 1:00,1~a,4/14/2013,1    | in.csv:3: 4/14/2013 has the month first, but 13/4/2013 on line 2
          """)
  void sort_faultOfTheWholeFile_refusedEvenWhenSkipping(String lines, String message) {
    assertThatThrownBy(() -> inputs.sort(lines.replace('~', '\n'), "--skip-invalid"))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void sort_dayEqualsMonth_isNotAmbiguous() {
    assertThat(rows(read("home,time,kwh\na,5/5/2016 0:00,1")))
        .containsExactly("a 2016-05-05T00:00Z 1000");
  }

  @Test
  void sort_u13ClampedValue_isCounted() {
    inputs.schema = SCHEMA.replace("max: 20", "max: 1, outOfRange: clamp");
    SortedReadings readings = read(CLEAN);
    assertThat(rows(readings)).contains("é 2013-11-04T00:00Z 1000");
    assertThat(readings.clamped()).isEqualTo(1);
  }

  @Test
  void sort_requiredValueMissing_namesTheLine() {
    inputs.schema = SCHEMA.replace("20, optional: true", "20");
    assertThatThrownBy(() -> read(CLEAN)).hasMessageContaining("in.csv:4: kwh has no value");
  }

  @Test
  void owners_metadataFile_isMatchedByIdAndName() throws IOException {
    inputs.metadata =
        Files.writeString(dir.resolve("meta.csv"), "Tariff;HOME\ntou;b\nStd;unused\n");
    assertThat(read(CLEAN).owners())
        .containsExactly(new Owner("b", Map.of("tariff", "ToU")), new Owner("é", Map.of()));
    assertThat(inputs.report.warnings())
        .singleElement()
        .asString()
        .endsWith("no row for 1 owner, such as 'é'");
  }

  @ParameterizedTest
  @CsvSource({
    "101, 101.0, two owners",
    "007, 7, two owners",
    "a, A, two owners",
    "a, Total, totals"
  })
  void owners_idThatLooksLikeNoOwner_countsWithAWarning(String one, String other, String warning) {
    String text = "home,time,kwh\n" + one + ",2013-11-04 10:00,1\n" + other + ",2013-11-04 10:00,1";
    assertThat(read(text).owners()).extracting(Owner::id).containsExactly(one, other);
    assertThat(inputs.report.warnings()).singleElement().asString().contains(warning);
  }

  @Test
  void owners_metadataBesideTheReadings_mustNotChange() {
    String text = "home,time,kwh,tariff\na,2013-11-04 10:00,1,Std\n";
    assertThat(read(text).owners()).containsExactly(new Owner("a", Map.of("tariff", "Std")));
    assertThatThrownBy(() -> read(text + "a,2013-11-05,1,ToU"))
        .hasMessageContaining("in.csv:3: 'a' has another tariff on line 2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          home,tariff~b,Std       | in.csv:3: 'é' has no valid row in
          home,tariff~b,Night     | meta.csv:2: unknown tariff 'Night'
          home,tariff~b,          | meta.csv:2: tariff has no value
          home,tariff~b,Std~b,ToU | meta.csv:3: 'b' has another tariff
          home,group~b,Std        | meta.csv:1: no column holds the metadata attribute tariff
          """)
  void owners_faultInRequiredMetadata_namesItsPlace(String lines, String message)
      throws IOException {
    inputs.schema = SCHEMA.replace("[enum, optional]", "enum");
    inputs.metadata = Files.writeString(dir.resolve("meta.csv"), lines.replace('~', '\n'));
    assertThatThrownBy(() -> read(CLEAN)).hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource({
    "london-smart-meters, home, time, kwh, 143, 96034, 19685391, 2013-11-04T00:00:00Z",
    "fitbit-calories, Id, ActivityHour, calories, 33, 22099, 2152150000, 2016-04-12T00:00:00Z"
  })
  @EnabledIfEnvironmentVariable(named = "ZEPH_DATASETS", matches = ".+")
  void sort_realData_hasItsPublishedTotals(
      String set,
      String id,
      String time,
      String value,
      int owners,
      long count,
      long total,
      Instant first)
      throws IOException {
    Path file = Path.of(System.getenv("ZEPH_DATASETS"), set, "readings.csv");
    inputs.schema = SCHEMA.replace("max: 20", "max: 2000");
    inputs.idColumn = id;
    inputs.timeColumns = List.of(time);

    SortedReadings readings = inputs.sort(Files.readAllBytes(file), "--column=kwh=" + value);

    AtomicLong sum = new AtomicLong();
    readings.forEach((owner, millis, reading) -> sum.addAndGet(reading.value(0)));
    assertThat(readings.owners()).hasSize(owners);
    assertThat(readings.count()).isEqualTo(count);
    assertThat(readings.first().timeMillis()).isEqualTo(first.toEpochMilli());
    assertThat(sum).hasValue(total);
  }

  private SortedReadings read(String text) {
    return inputs.sort(text);
  }
}
