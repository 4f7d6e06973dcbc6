package io.zeph.shared.internal.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SchemaDefaultsTest {
  private static final String DOOR =
      """
      name: Door
      tick: 1m
      streamAttributes: [{name: opened, type: boolean}]
      """;
  private static final String NOISY =
      DOOR
          + """
          streamPolicyOptions:
            - {name: noisy, option: dp-aggregate, clients: 20, window: 1h, budget: {epsilon: 1}}
          """;

  static List<String> spellings() {
    String json =
        "{\"name\":\"Door\",\"tick\":\"1m\",\"streamAttributes\":[{\"name\":\"opened\",\"type\":\"boolean\"}]}";
    return List.of(
        DOOR,
        "# A door \uD83D\uDEAA\n\n" + DOOR,
        ("# A door\n" + DOOR).replace("\n", "\r\n"),
        ("# A door\n" + DOOR).replace("\n", "\r"),
        "\uFEFF" + DOOR,
        "%YAML 1.2\n---\n" + DOOR + "...\n",
        DOOR.indent(4),
        json,
        "--- " + json.replace("{\"name\":\"Door", "{\n  \"name\":\"Door"));
  }

  @ParameterizedTest
  @MethodSource("spellings")
  void newSchema_isStoredWithSafeDefaultsWrittenOut(String text) {
    Schema stored = parse(SchemaDefaults.SAFE.apply("door.yaml", parse(text)).yaml());

    assertThat(stored.idlePresent()).isTrue();
    assertThat(stored.integrity()).isTrue();
    assertThat(SchemaDefaults.isSame(parse(text), stored)).isTrue();
    assertThat(SchemaDefaults.isSame(stored, stored)).isTrue();
    assertThat(SchemaDefaults.matterTo(stored)).isFalse();
  }

  @Test
  void statedKeys_stand() {
    Schema written = parse(DOOR + "idle: absent\nintegrity: false\n");

    assertThat(SchemaDefaults.SAFE.apply("door.yaml", written)).isEqualTo(written);
  }

  @Test
  void noisyOption_needsAStatedNumberOfReadings() {
    assertThatThrownBy(() -> SchemaDefaults.SAFE.apply("door.yaml", parse(NOISY)))
        .hasMessageStartingWith("door.yaml:4:")
        .hasMessageContaining("dp-aggregate needs maxEventsPerTick");
    assertThatThrownBy(() -> SchemaDefaults.after(parse(DOOR)).apply("door.yaml", parse(NOISY)))
        .hasMessageContaining("dp-aggregate needs maxEventsPerTick");
    assertThat(
            SchemaDefaults.SAFE
                .apply("door.yaml", parse(NOISY + "maxEventsPerTick: 3"))
                .maxEventsPerTick())
        .isEqualTo(3);
  }

  @Test
  void storedSchema_keepsItsMeaningInLaterVersions() {
    Schema stored = parse(NOISY);
    Schema next =
        SchemaDefaults.after(stored).apply("door.yaml", parse(NOISY + "description: Front"));

    assertThat(SchemaDefaults.isSame(parse(NOISY), stored)).isTrue();
    assertThat(SchemaDefaults.isSame(next, stored)).isFalse();
    assertThat(next.idlePresent()).isFalse();
    assertThat(next.integrity()).isFalse();
    assertThat(next.maxEventsPerTick()).isEqualTo(10_000);
  }

  private static Schema parse(String text) {
    return SchemaParser.parse("door.yaml", text);
  }
}
