package io.zeph.cli.internal.input;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** InfluxDB's default export, with a row for each field. */
class PivotTest {
  private static final String EXPORT =
      """
      #datatype,string,long,dateTime:RFC3339,double,string,string,string
      ,result,table,_time,_value,_field,home,room
      ,,0,2024-05-01T10:00:00Z,1.5,kwh,a,hall
      ,,0,2024-05-01T11:00:00Z,2,kwh,a,hall
      ,,1,2024-05-01T10:00:00Z,3,kwh,b,hall
      ,,2,2024-05-01T10:00:00Z,230,volts,a,hall

      #datatype,string,long,string,string,string,long,dateTime:RFC3339
      ,result,table,room,home,_field,_value,_time
      ,,3,hall,b,steps,30,2024-05-01T10:00:00Z
      ,,4,hall,a,steps,10,2024-05-01T10:00:00Z
      """;
  private static final List<String> READINGS =
      List.of(
          "a 2024-05-01T10:00Z 1500 10", "b 2024-05-01T10:00Z 3000 30", "a 2024-05-01T11:00Z 2000");

  private Inputs inputs;

  @BeforeEach
  void prepare(@TempDir Path dir) {
    inputs = new Inputs(dir);
    inputs.timeColumns = List.of("_time");
    inputs.queried = Set.of("kwh", "steps");
    inputs.schema = Inputs.SCHEMA.replace("tick: 30m", "tick: 30m\nmaxEventsPerTick: 1");
  }

  @Test
  void fieldsOfOneOwnerAndInstant_areOneReading() {
    assertThat(inputs.rows(EXPORT)).isEqualTo(READINGS);
    assertThat(inputs.report.joined()).isEqualTo(2);
    assertThat(inputs.report.otherFields()).isOne();
    assertThat(inputs.report.warnings()).isEmpty();
  }

  @Test
  void rowsWithOtherTags_stayApart() {
    inputs.schema = Inputs.SCHEMA.replace("tick: 30m", "tick: 30m\nmaxEventsPerTick: 2");
    assertThat(inputs.rows(EXPORT + ",,5,attic,a,steps,7,2024-05-01T11:00:00Z\n"))
        .endsWith("a 2024-05-01T11:00Z 2000", "a 2024-05-01T11:00Z none 7");
  }

  @Test
  void repeatedField_isDroppedOnlyIfItsValueAgrees() {
    String again = EXPORT + ",,9,hall,a,steps,10,2024-05-01T10:00:00Z\n";
    assertThatThrownBy(() -> inputs.rows(again)).hasMessageContaining("--duplicates drop");
    assertThat(inputs.rows(again, "--duplicates=drop")).isEqualTo(READINGS);
    assertThatThrownBy(
            () ->
                inputs.rows(
                    again.replace("9,hall,a,steps,10", "9,hall,a,steps,11"), "--duplicates=drop"))
        .hasMessageContainingAll("in.csv:12:", "the same field, tags and time");
  }

  @Test
  void requiredField_isMissedAfterJoining() {
    inputs.schema = Inputs.SCHEMA.replace("9000, optional: true", "9000");
    assertThatThrownBy(() -> inputs.rows(EXPORT))
        .hasMessageContainingAll("in.csv:4:", "steps has no value");
    assertThat(inputs.rows(EXPORT, "--skip-invalid")).isEqualTo(READINGS.subList(0, 2));
  }

  @Test
  void tagAsAnAttribute_makesNoReadingOfOtherFields() {
    inputs.queried = Set.of("kwh");
    inputs.schema =
        Inputs.SCHEMA.replace(
            "steps, type: integer, min: 0, max: 9000", "room, type: enum, symbols: [hall]");
    assertThat(inputs.rows(EXPORT)).hasSize(3);
    assertThat(inputs.report.otherFields()).isEqualTo(3);
  }

  @Test
  void feed_whichCannotJoinRows_saysHowToGoOn() {
    assertThatThrownBy(() -> inputs.feed(EXPORT)).hasMessageContaining("pivot(");
    assertThat(inputs.feed(EXPORT.replace("steps", "gas").replace("kwh", "energy"))).isEmpty();
    assertThat(inputs.warned.get(0)).contains("--column kwh=FIELD, with 'energy'");
  }
}
