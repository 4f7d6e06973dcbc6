package io.zeph.shared.internal.schema;

import static io.zeph.shared.internal.Fixtures.SENSOR;
import static io.zeph.shared.internal.Fixtures.assertInvalid;
import static io.zeph.shared.internal.Fixtures.edited;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchemaEvolutionTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          streamAttributes: | streamAttributes:~  - {name: fall, type: boolean}
          metadataAttributes: | metadataAttributes:~  - {name: city, type: [string, optional]}
          senior] | senior, child]
          max: 300 | max: 300~    aggregations: [var]
          [small, medium, large] | [small, 50, medium, large]
          """)
  void check_addition_passesAndCannotBeUndone(String from, String to) {
    Schema next = edited(SENSOR, from, to.replace('~', '\n'));
    SchemaEvolution.check(SENSOR, next);
    assertThat(next.columns().stream().map(Column::id))
        .containsAll(SENSOR.columns().stream().map(Column::id).toList());
    assertInvalid(() -> SchemaEvolution.check(next, SENSOR));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          name: MedicalSensor | name: Other | its name differs
          tick: 1m | tick: 2m | tick changed
          tick: 1m | tick: 1m~skipBorders: 2d | skipBorders changed
          tick: 1m | tick: 1m~idle: present | idle changed
          maxEventsPerTick: 60 | maxEventsPerTick: 61 | maxEventsPerTick changed
          max: 300 | max: 301 | hrv changed
          max: 230 | max: 230~    optional: true | heartrate changed whether it is optional
          {width: 10} | {width: 5} | a statistic of heartrate
          in: [sleep, rest] | in: [sleep, rest, walk] | the predicate resting
          [integer, optional] | integer | the metadata attribute age
          metadataAttributes: | metadataAttributes:~  - {name: city, type: string} | city must be optional
          {shift: 20} | {shift: 1} | the option shifted
          """)
  void check_change_throws(String from, String to, String message) {
    Schema next = edited(SENSOR, from, to.replace('~', '\n'));
    assertInvalid(() -> SchemaEvolution.check(SENSOR, next)).hasMessageContaining(message);
  }
}
