package io.zeph.shared.internal.plan;

import static io.zeph.shared.internal.Fixtures.HOUR;
import static io.zeph.shared.internal.Fixtures.attribute;
import static io.zeph.shared.internal.Fixtures.edited;
import static io.zeph.shared.internal.Fixtures.schema;
import static io.zeph.shared.internal.plan.Plans.whole;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.zeph.shared.internal.report.RoundBits;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Predicate;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.schema.Term;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A cell is written as its values, its buckets and its filter: {@code x y[0] a}. */
class CellFinderTest {
  private static final Schema SCHEMA =
      SchemaParser.parse(
          "schema",
          """
          name: S
          tick: 1h
          streamAttributes:
            - {name: x, type: integer, min: 0, max: 9, by: [y, m], where: [a, b, ab, mid, top], pairedWith: [w]}
            - {name: w, type: integer, min: 0, max: 9}
            - {name: y, type: integer, min: 0, max: 30, optional: true, buckets: {width: 10}}
            - {name: m, type: enum, symbols: [a, b, c], optional: true, aggregations: [hist]}
          predicates:
            - {name: a, attribute: m, in: [a]}
            - {name: b, attribute: m, in: [b]}
            - {name: ab, attribute: m, in: [a, b]}
            - {name: mid, attribute: y, in: [9, 15]}
            - {name: top, attribute: y, in: [30]}
          """);
  private static final Attribute X = attribute(SCHEMA, "x");
  private static final Attribute Y = attribute(SCHEMA, "y");
  private static final Attribute M = attribute(SCHEMA, "m");
  private static final Column TOTAL = Column.totals(X);
  private static final Column BY_Y = Column.sums(X, Y, null);
  private static final Column MOODS = Column.histogram(M, null);

  @Test
  void requiredAttribute_needsNoWords() {
    Cells cells = cells(sums(TOTAL));

    assertThat(names(cells)).containsExactly("x");
    assertThat(cells.isAlwaysHeld(0)).isTrue();
    assertThat(cells.countWords(0)).isEmpty();
    assertThat(cells.counted().rows()).hasSize(1);
    assertThat(cells.words(10)).isEmpty();
  }

  @Test
  void words_areTheRows_thenMissingCounts_thenBits() {
    Cells cells = cells(sums(TOTAL), sums(BY_Y));

    assertThat(remainders(cells)).containsExactly("x - x y[0], x y[1], x y[2]");
    assertThat(cells.isAlwaysHeld(1)).isFalse();
    assertThat(IntStream.range(0, 4).mapToObj(cells::countWords))
        .containsExactly(List.of(4), List.of(5), List.of(6), List.of(7));
    assertThat(IntStream.range(0, 5).map(cells::bitWord)).containsExactly(-1, 8, 9, 10, 11);
    assertThat(cells.outputWidth()).isEqualTo(12);
    assertThat(cells.ofBuckets(BY_Y)).containsExactly(1, 2, 3);
    assertThat(cells.words(1)).contains(new CellWords(1, List.of("x"), 4, 4));
    assertThat(cells.words(0)).isEmpty();
    long[] output = new long[8];
    cells.counted().addRows(new long[] {6, 60, 1, 10, 2, 20, 3, 30}, output);
    assertThat(output).containsExactly(60, 10, 20, 30, 6, 1, 2, 3);
    assertThat(cells.counted().columns()).containsExactly(TOTAL, BY_Y);
  }

  @Test
  void counts_thatTheQueryOpens_areNotOpenedAgain() {
    Cells cells = cells(whole(TOTAL), whole(BY_Y));

    assertThat(IntStream.range(0, 4).mapToObj(cells::countWords))
        .containsExactly(List.of(0), List.of(2), List.of(4), List.of(6));
  }

  @Test
  void histogram_isOneCell_whichItCountsIfItHasAllBuckets() {
    Cells all = cells(whole(MOODS));
    Cells some = cells(new Opening(MOODS.id(), List.of(List.of(0), List.of(1))));

    assertThat(names(all)).containsExactly("m");
    assertThat(all.ofBuckets(MOODS)).containsExactly(0, 0, 0);
    assertThat(all.countWords(0)).containsExactly(0, 1, 2);
    assertThat(some.countWords(0)).containsExactly(2);
    assertThat(some.counted().columns()).containsExactly(MOODS, Column.totals(M));
  }

  @Test
  void pair_leavesARemainderOfItsOperand_andIsCountedForThat() {
    Cells cells = cells(sums(TOTAL), sums(Column.pairs(X, attribute(SCHEMA, "w"))));

    assertThat(remainders(cells)).containsExactly("x - xw");
    assertThat(cells.countWords(1)).containsExactly(3);
  }

  @Test
  void counts_areCellsOnlyByBucketUnderAFilter_andBesideTheirValues() {
    Opening filtered = counts(Column.sums(X, Y, filter("a")));

    assertThat(names(cells(sums(TOTAL), counts(BY_Y), counts(where("a"))))).containsExactly("x");
    assertThat(names(cells(sums(Column.totals(Y)), filtered))).containsExactly("y");
    assertThat(names(cells(sums(TOTAL), filtered)))
        .containsExactly("x", "x y[0] a", "x y[1] a", "x y[2] a");
  }

  @Test
  void totalOfTwoTables_isACellThoughNotOpened() {
    assertThat(names(cells(sums(where("a"))))).containsExactly("x a");
    assertThat(names(cells(sums(BY_Y)))).hasSize(3);
    assertThat(names(cells(sums(where("a")), sums(where("b"))))).containsExactly("x a", "x b", "x");
    assertThat(
            names(
                cells(
                    sums(Column.sums(X, Y, filter("ab"))), sums(Column.sums(X, M, filter("ab"))))))
        .hasSize(7)
        .endsWith("x ab");
  }

  @Test
  void filters_areSubtractedTogetherOnlyIfTheyExcludeEachOther() {
    assertThat(remainders(cells(sums(TOTAL), sums(where("a")), sums(where("b")))))
        .containsExactly("x - x a", "x - x b", "x - x a, x b");
    assertThat(remainders(cells(sums(TOTAL), sums(where("a")), sums(where("ab")))))
        .containsExactly("x - x a", "x - x ab", "x ab - x a");
  }

  @Test
  void filterOnTheBucketedAttribute_isTakenFromTheBucketsThatItTouches() {
    assertThat(remainders(cells(sums(BY_Y), sums(where("mid")))))
        .contains("x y[0], x y[1] - x mid");
    assertThat(remainders(cells(sums(TOTAL), sums(Column.sums(X, Y, filter("mid"))))))
        .containsExactly("x - x y[0] mid, x y[1] mid");
    assertThat(remainders(cells(sums(TOTAL), sums(Column.sums(X, Y, filter("top"))))))
        .containsExactly("x - x y[2] top");
  }

  @Test
  void bucket_isTakenFromTheSameBucket_orWithThoseThatItIsMergedWith() {
    Column filtered = Column.sums(X, Y, filter("a"));

    assertThat(remainders(cells(sums(BY_Y), sums(filtered))))
        .contains("x y[0] - x y[0] a", "x y[1] - x y[1] a", "x y[2] - x y[2] a");
    assertThat(
            remainders(
                cells(
                    new Opening(BY_Y.id(), List.of(List.of(1), List.of(3, 5))),
                    new Opening(filtered.id(), List.of(List.of(1, 3), List.of(5))))))
        .contains("x y[0], x y[1, 2] - x y[0, 1] a, x y[2] a");
  }

  @Test
  void bitOfARemainder_isSetOnlyByAValueOutsideItsParts() {
    Cells cells = cells(sums(TOTAL), sums(where("a")));
    HolderBit rest = cells.bits().get(1);

    assertThat(rest.of(cell -> 2)).isZero();
    assertThat(rest.of(cell -> cell.column().filter() == null ? 3 : 2)).isOne();
    assertThat(rest.readsAny(List.of("m", "y"))).isTrue();
    assertThat(rest.readsAny(List.of("y"))).isFalse();
    assertThat(cells(sums(BY_Y)).bits()).map(HolderBit::label).doesNotHaveDuplicates();
  }

  @Test
  void foreseenBits_areForValuesThatAnOwnerCanLack() {
    assertThat(Cells.foreseenBits(List.of(TOTAL, Column.totals(M)), List.of("x"))).isEmpty();
    assertThat(Cells.foreseenBits(List.of(TOTAL, MOODS), List.of())).hasSize(2);
  }

  @Test
  void roundBits_haveNoSlotForMergedBuckets() {
    RoundBits bits =
        RoundBits.of(
            cells(
                sums(Column.totals(Y)),
                new Opening(BY_Y.id(), List.of(List.of(1, 3), List.of(5)))));
    long[] output = {9, 9, 9, 9};

    bits.write(new long[] {4, 5}, output);

    assertThat(output).containsExactly(9, 4, 0, 5);
    assertThat(bits.rows())
        .containsExactly(List.of(bits.labels().get(0)), List.of(bits.labels().get(1)));
  }

  @ParameterizedTest
  @CsvSource({"1, 1, 0", "2, 1, 1", "1, 2, 1"})
  void roundBits_areNeedlessWithRoomForOneReading(int events, int ticks, int bits) {
    Schema schema = edited(SCHEMA, "tick: 1h", "tick: 1h\nmaxEventsPerTick: " + events);
    OutputMap map =
        Plans.map(schema, Disclosure.Scope.POPULATION, ticks * HOUR, 0, sums(Column.totals(Y)));

    assertThat(RoundBits.of(Cells.of(map, schema)).labels()).hasSize(bits);
  }

  @Test
  void remaindersBeyondATokensRoom_getNoBit() {
    List<String> nested = IntStream.rangeClosed(1, 9).mapToObj(i -> "p" + i).toList();
    Schema schema =
        SchemaParser.parse(
            "schema",
            """
            name: S
            tick: 1h
            streamAttributes:
              - {name: x, type: integer, min: 0, max: 9, by: [y], where: %s}
              - {name: y, type: integer, min: 0, max: 600, buckets: {width: 1}}
              - {name: z, type: integer, min: 0, max: 10}
            predicates: %s
            """
                .formatted(
                    nested,
                    nested.stream()
                        .map(p -> "{name: %s, attribute: z, below: %s}".formatted(p, p.charAt(1)))
                        .toList()));
    Opening[] all =
        schema.columns().stream()
            .filter(column -> column.by() != null && !column.operands().isEmpty())
            .map(Plans::whole)
            .toArray(Opening[]::new);

    Cells cells = Cells.of(Plans.map(schema, Disclosure.Scope.POPULATION, HOUR, 0, all), schema);

    assertThat(cells.words(10).orElseThrow().bits()).isEqualTo(CellWords.MAX_WORDS);
    assertThat(cells.bitWord(cells.cells().size() + cells.remainders().size() - 1)).isEqualTo(-1);
  }

  @ParameterizedTest
  @CsvSource({"0, 0, 1", "1, -1, 1", "1, 32769, 1", "1, 0, 0", "1, 0, 32769"})
  void cellWords_areBounded(int threshold, int counts, int bits) {
    assertThat(new CellWords(1, List.of(), 32768, 1).counts()).isEqualTo(CellWords.MAX_WORDS);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new CellWords(threshold, List.of(), counts, bits));
  }

  private static Predicate filter(String name) {
    return SCHEMA.predicates().stream().filter(p -> p.name().equals(name)).findAny().orElseThrow();
  }

  private static Column where(String filter) {
    return Column.sums(X, null, filter(filter));
  }

  private static Opening sums(Column column) {
    return opening(column, Term.X);
  }

  private static Opening counts(Column column) {
    return opening(column, Term.COUNT);
  }

  private static Opening opening(Column column, Term term) {
    return new Opening(
        column.id(),
        IntStream.range(0, column.cells())
            .mapToObj(at -> List.of(column.element(at, term)))
            .toList());
  }

  private static Cells cells(Opening... openings) {
    return Cells.of(Plans.map(SCHEMA, Disclosure.Scope.POPULATION, HOUR, 0, openings), SCHEMA);
  }

  private static List<String> names(Cells cells) {
    return cells.cells().stream().map(CellFinderTest::name).toList();
  }

  private static String name(Cell cell) {
    Column column = cell.column();
    return column.operands().stream().map(Attribute::name).collect(Collectors.joining())
        + (column.by() == null ? "" : " " + column.by().name() + cell.buckets())
        + (column.filter() == null ? "" : " " + column.filter().name());
  }

  private static List<String> remainders(Cells cells) {
    return cells.remainders().stream()
        .map(each -> join(cells, each.whole()) + " - " + join(cells, each.parts()))
        .toList();
  }

  private static String join(Cells cells, List<Integer> indexes) {
    return indexes.stream().map(names(cells)::get).collect(Collectors.joining(", "));
  }
}
