package io.zeph.shared.internal.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import java.util.List;
import org.junit.jupiter.api.Test;

class CellsTest {
  private static final String YAML =
      """
      name: S
      tick: 1h
      streamAttributes:
        - {name: x, type: integer, min: 0, max: 9, by: [y], where: [low]}
        - {name: y, type: integer, min: 0, max: 2000, optional: true, buckets: {width: 1}}
        - {name: z, type: boolean, optional: true}
      predicates: [{name: low, attribute: z, in: [false]}]
      streamPolicyOptions: [{name: open, option: public}]
      """;
  private static final Schema SCHEMA = SchemaParser.parse("schema", YAML);

  private final List<Column> columns =
      SCHEMA.columns().stream().filter(column -> column.sources().contains("x")).toList();
  private final OutputMap map = map(0);
  private final Cells cells = Cells.of(map, SCHEMA);
  private final CellWords words = cells.words(20).orElseThrow();

  @Test
  void words_growWithTheBuckets_andReuseOpenedCounts() {
    // Three for each bucket: all of it, the part that passes the filter, and the part that does
    // not.
    assertThat(words).isEqualTo(new CellWords(10, List.of("x"), 0, 3 * 2000 + 6));
    assertThat(cells.words(3).orElseThrow().threshold()).isEqualTo(3);
  }

  @Test
  void noisyOutput_hasNoCells() {
    assertThat(Cells.of(map(1), SCHEMA).words(10)).isEmpty();
  }

  @Test
  void resolve_refusesWordsThatThePartyDoesNotFindItself() {
    Schema laxer = SchemaParser.parse("schema", "idle: present\n" + YAML);

    assertThat(Cells.resolve(map, SCHEMA, words).isRefused()).isFalse();
    assertThat(Cells.resolve(map, laxer, words).refusal()).isEqualTo(Refusal.SCHEMA_MISMATCH);
    assertThat(
            Cells.resolve(map, SCHEMA, new CellWords(10, words.heldByAll(), 0, words.bits() - 1))
                .refusal())
        .isEqualTo(Refusal.INVALID_PLAN);
  }

  /** Release 0.1.0 let a later version change that. */
  @Test
  void resolve_takesAVersionInWhichAnAttributeIsOptional() {
    Schema other = SchemaParser.parse("schema", YAML.replace("max: 9,", "max: 9, optional: true,"));
    OutputMap own = OutputMap.resolve(map.disclosure(), other).value();

    assertThat(Cells.resolve(own, other, words).value().bits().stream().map(HolderBit::label))
        .containsExactlyElementsOf(cells.bits().stream().map(HolderBit::label).toList());
  }

  @Test
  void foreseenBits_ofAllColumns_haveThoseOfAQuery() {
    assertThat(
            Cells.foreseenBits(SCHEMA.columns(), words.heldByAll())
                .keySet()
                .containsAll(cells.bits().stream().map(HolderBit::label).toList()))
        .isTrue();
  }

  private OutputMap map(long epsilon) {
    return Plans.map(
        SCHEMA,
        Disclosure.Scope.POPULATION,
        3_600_000,
        epsilon,
        columns.stream().map(Plans::whole).toArray(Opening[]::new));
  }
}
