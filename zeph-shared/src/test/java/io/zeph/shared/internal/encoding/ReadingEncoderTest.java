package io.zeph.shared.internal.encoding;

import static io.zeph.shared.internal.Fixtures.SENSOR;
import static io.zeph.shared.internal.Fixtures.assertInvalid;
import static io.zeph.shared.internal.Fixtures.attribute;
import static io.zeph.shared.internal.Fixtures.schemaOfX;
import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Term;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ReadingEncoderTest {
  private final ReadingEncoder encoder = new ReadingEncoder(SENSOR);
  private final EncodedReading reading = encoder.newReading();

  @Test
  void add_fillsCountSumSquaresAndBuckets() {
    ReadingEncoder small =
        new ReadingEncoder(
            schemaOfX(
                "type: integer, min: -2, max: 7, aggregations: [var, hist], buckets: {width: 4}"));
    EncodedReading one = small.newReading();
    long[] vector = new long[small.width()];
    for (long value : new long[] {-2, 1, 2, 7}) {
      one.setLong(0, value);
      small.add(one, vector);
    }
    assertThat(vector).containsExactly(4, 8, 58, 2, 1, 1);
  }

  @Test
  void add_randomReadings_matchTheColumnsDefinitions() {
    Random random = new Random(2);
    long[] actual = new long[encoder.width()];
    long[] expected = new long[encoder.width()];
    for (int i = 0; i < 20_000; i++) {
      Map<Attribute, Long> values = new HashMap<>();
      reading.clear();
      for (Attribute attribute : SENSOR.attributes()) {
        if (random.nextInt(4) > 0) {
          values.put(attribute, random.nextLong(attribute.min(), attribute.max() + 1));
          reading.setEncoded(encoder.indexOf(attribute.name()), values.get(attribute));
        }
      }
      encoder.add(reading, actual);
      int offset = 0;
      for (Column column : SENSOR.columns()) {
        addByDefinition(column, values, expected, offset);
        offset += column.width();
      }
    }
    assertThat(actual).isEqualTo(expected).doesNotContain(0);
  }

  private static void addByDefinition(
      Column column, Map<Attribute, Long> values, long[] vector, int offset) {
    if (!column.sources().stream().allMatch(name -> values.containsKey(attribute(SENSOR, name)))
        || (column.filter() != null
            && !column.filter().test(values.get(column.filter().attribute())))) {
      return;
    }
    int cell = 0;
    while (cell + 1 < column.cells()
        && values.get(column.by()) >= column.by().edges().get(cell + 1)) {
      cell++;
    }
    long[] operands = Arrays.copyOf(column.operands().stream().mapToLong(values::get).toArray(), 2);
    for (Term term : column.terms()) {
      vector[offset + column.element(cell, term)] += term.of(operands[0], operands[1]);
    }
  }

  @Test
  void fill_tellsWhatWasClamped() {
    assertThat(encoder.fill(Map.of("heartrate", 60, "altitude", 12_000), reading))
        .containsExactly("altitude");
    assertThat(reading.value(encoder.indexOf("altitude"))).isEqualTo(9000);
    assertThat(encoder.fill(Map.of("heartrate", 60), reading)).isEmpty();
    assertThat(reading.isPresent(encoder.indexOf("altitude"))).isFalse();
  }

  @Test
  void setters_keepTheBounds() {
    assertInvalid(() -> reading.setEncoded(0, 231));
    assertInvalid(() -> reading.setLong(0, 29));
    assertInvalid(() -> reading.setDouble(0, Double.NaN));
    assertThat(reading.isPresent(0)).isFalse();
  }

  @Test
  void fill_unknownOrNestedField_isRefusedWithoutQuotingIt() {
    assertInvalid(() -> encoder.fill(Map.of("heartrate", 77, "hvr", 55), reading))
        .hasMessage("unknown field 'hvr'. Did you mean hrv?");
    for (Object nested : List.of(Map.of("a", 55), List.of(55), new int[] {55})) {
      assertInvalid(() -> encoder.fill(Map.of("heartrate", 77, "hrv", nested), reading))
          .hasMessage("hrv is nested, but a reading holds single values only");
    }
  }

  @Test
  void fill_lackingRequiredValue_throwsAndLeavesNothing() {
    assertInvalid(() -> encoder.fill(Map.of("hrv", 5), reading))
        .hasMessageStartingWith("heartrate has no value");
    assertThat(reading.isPresent(encoder.indexOf("hrv"))).isFalse();
  }
}
