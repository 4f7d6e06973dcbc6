package io.zeph.shared.internal.schema;

import static io.zeph.shared.internal.Fixtures.SENSOR;
import static io.zeph.shared.internal.Fixtures.assertInvalid;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MetadataTest {
  @Test
  void validate_givesOneSpelling() {
    assertThat(
            Metadata.validate(
                SENSOR, Map.of("region", " Zürich ", "age", "+061.0", "ageGroup", "SENIOR")))
        .isEqualTo(Map.of("region", "Zürich", "age", "61", "ageGroup", "senior"));
    assertThat(Metadata.validate(SENSOR, Map.of("region", "x", "age", " ")))
        .containsOnlyKeys("region");
  }

  @ParameterizedTest
  @CsvSource({
    "region, '', region has no value", "region, a\tb, no control characters",
        "age, 1.5, whole number",
    "age, 1e30, whole number", "ageGroup, senor, Did you mean senior?",
        "regoin, x, Did you mean region?"
  })
  void validate_wrongEntry_throws(String name, String value, String message) {
    Map<String, String> metadata = new HashMap<>(Map.of("region", "x"));
    metadata.put(name, value);
    assertInvalid(() -> Metadata.validate(SENSOR, metadata)).hasMessageContaining(message);
  }
}
