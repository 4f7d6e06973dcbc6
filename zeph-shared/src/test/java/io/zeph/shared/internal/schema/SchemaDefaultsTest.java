package io.zeph.shared.internal.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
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

  private static final String RATED =
      """
      name: Rated
      tick: 1m
      streamAttributes:
        - {name: stars, type: integer, min: 1, max: 5, aggregations: [hist], buckets: {width: 1}}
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

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          type: integer, min: 1, max: 5, buckets: {width: 1}                 | [1, 2, 3, 4, 5, 6] | true
          type: integer, min: -1, max: 0, buckets: {width: 1}                | [-1, 0, 1]         | true
          type: decimal, scale: 1, min: 0, max: 0.2, buckets: {width: 0.1}   | [0, 1, 2, 3]       | true
          type: integer, min: 3, max: 3, buckets: {width: 1}                 | [3, 4]             | false
          type: integer, min: 0, max: 20, buckets: {width: 10}               | [0, 10, 20]        | false
          type: decimal, scale: 1, min: 0, max: 2, buckets: {width: 1}       | [0, 10, 20]        | false
          type: integer, min: 1, max: 3, buckets: {edges: [1, 2, 3]}         | [1, 2, 3]          | false
          """)
  void newSchema_narrowestWidth_hasABucketForEachValue(String keys, String edges, boolean written) {
    String text = "name: A\ntick: 1m\nstreamAttributes: [{name: x, " + keys + "}]";

    Schema stored = parse(SchemaDefaults.SAFE.apply("a.yaml", parse(text)).yaml());

    assertThat(stored.attributes().get(0).edges()).hasToString(edges);
    assertThat(stored.yaml().contains("bucketPerValue")).isEqualTo(written);
    assertThat(SchemaDefaults.isSame(parse(text), stored)).isTrue();
  }

  @Test
  void storedSchema_keepsItsBuckets_againInLaterVersionsAndOnANewController() {
    Schema stored = parse(RATED + "idle: present\nintegrity: true\n");
    Schema next = parse(stored.yaml() + "description: Films");

    assertThat(stored.attributes().get(0).edges()).containsExactly(1L, 2L, 3L, 4L, 5L);
    assertThat(SchemaDefaults.isSame(stored, stored)).isTrue();
    assertThat(SchemaDefaults.after(stored).apply("a.yaml", next)).isEqualTo(next);
    assertThat(SchemaDefaults.matterTo(stored)).as("a new controller asks").isTrue();
    assertThatThrownBy(
            () -> SchemaEvolution.check(stored, parse(stored.yaml() + "bucketPerValue: true")))
        .hasMessageContaining("has other buckets");
  }

  @Test
  void laterVersion_addingBuckets_agreesWithANewController() {
    Schema first = parse(RATED.replace(", aggregations: [hist], buckets: {width: 1}", ""));
    Schema firstNew = SchemaDefaults.SAFE.apply("a.yaml", first);

    assertThat(SchemaDefaults.after(firstNew).apply("a.yaml", parse(RATED)))
        .isEqualTo(SchemaDefaults.SAFE.apply("a.yaml", parse(RATED)));
    assertThat(SchemaDefaults.after(first).apply("a.yaml", parse(RATED)))
        .isEqualTo(SchemaDefaults.STORED.apply("a.yaml", parse(RATED)));
  }

  private static Schema parse(String text) {
    return SchemaParser.parse("door.yaml", text);
  }
}
