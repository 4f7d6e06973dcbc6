package io.zeph.query.internal.result;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.query.internal.sql.Queries;
import io.zeph.shared.internal.plan.Cells;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Schema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.message.BinaryMessageDecoder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Three holders are enough here, and a stream has at most four readings. */
class SmallCellsTest {
  private static final String YAML =
      """
      name: Watch
      tick: 1h
      maxEventsPerTick: 4
      streamAttributes:
        - name: pulse
          type: integer
          min: 0
          max: 200
          aggregations: [var, hist]
          buckets: {width: 100}
          by: [height, mood]
          where: [calm, glad, notSad, high]
          pairedWith: [hrv]
        - {name: hrv, type: integer, min: 0, max: 300, optional: true, aggregations: [var, hist], buckets: {width: 100}}
        - {name: height, type: integer, min: 0, max: 40, optional: true, buckets: {width: 10}}
        - {name: mood, type: enum, symbols: [sad, calm, glad], optional: true}
      predicates:
        - {name: calm, attribute: mood, in: [calm]}
        - {name: glad, attribute: mood, in: [glad]}
        - {name: notSad, attribute: mood, in: [calm, glad]}
        - {name: high, attribute: height, in: [15, 20, 30]}
      """;
  private static final Schema SCHEMA = Queries.schema(YAML);

  private final List<List<Map<String, Object>>> owners = new ArrayList<>();

  @Test
  void attributeOfFewOwners_showsOnlyItsCount() {
    owners(5, "");
    owners(2, "hrv=50", "hrv=60", "hrv=70");

    Row row =
        row(
            "COUNT(hrv) AS n, SUM(hrv) AS s, AVG(hrv) AS a, VAR_POP(hrv) AS v, HISTOGRAM(hrv) AS h,"
                + " MAX(hrv) AS m, REGR_COUNT(hrv, pulse) AS pairs, CORR(hrv, pulse) AS c,"
                + " AVG(pulse) AS pulse");

    assertThat(row.json())
        .endsWith(
            """
            "n":6,"s":null,"a":null,"v":null,"h":null,"m":null,"pairs":6,"c":null,"pulse":70.0,\
            "suppressed":["s","a","v","h","m","c"]}\
            """);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          SUM(hrv) / 1000                                       | null
          SUM(pulse) + 0 * AVG(hrv)                             | null
          COALESCE(AVG(hrv), -1)                                | null
          MAX(hrv) IS NULL                                      | null
          CASE WHEN SUM(hrv) > 100 THEN 'high' ELSE 'low' END   | null
          HIST(hrv)[1]                                          | null
          HIST(hrv) * 2                                         | [null,null,null]
          SUM(hrv) > 0 AND COUNT(hrv) > 0                       | null
          SUM(hrv) > 0 OR COUNT(hrv) > 0                        | true
          CASE WHEN COUNT(hrv) < 10 THEN 0 ELSE SUM(hrv) END    | 0
          COALESCE(SUM(pulse), SUM(hrv))                        | 490
          """)
  void expression_isTheSameWhateverASmallCellHolds(String expression, String value) {
    for (String secret : List.of("hrv=1", "hrv=299")) {
      owners.clear();
      owners(5, "");
      owners(2, secret);

      assertThat(row(expression + " AS v").json())
          .endsWith("\"v\":" + value + (value.contains("null") ? ",\"suppressed\":[\"v\"]}" : "}"));
    }
  }

  @Test
  void having_cannotProbeASmallCell() {
    owners(5, "");
    owners(2, "hrv=50");

    for (String condition : List.of("SUM(hrv) > 99", "NOT SUM(hrv) > 99", "SUM(hrv) > 100")) {
      BoundQuery query =
          Queries.bind(
              "SELECT COUNT(hrv) FROM Watch" + Queries.HOURLY + " HAVING " + condition, SCHEMA);
      assertThat(row(query, words(query)).isFiltered()).as(condition).isTrue();
    }
  }

  @Test
  void totalInsideAnExpression_takesAnotherBucketAlong() {
    owners(4, "height=5");
    owners(3, "height=15");
    owners(1, "height=35");

    assertThat(
            row("SUM(pulse BY height) * 2 AS b, SUM(pulse BY height)[1] AS low, SUM(pulse) -"
                    + " SUM(pulse BY height)[1] - SUM(pulse BY height)[2] AS rest")
                .json())
        .endsWith(
            "\"b\":[560,null,0,null],\"low\":280,\"rest\":null,\"suppressed\":[\"b\",\"rest\"]}");
  }

  @Test
  void topValuesOfFewOwners_areSuppressed() {
    owners(5, "");
    owners(2, "hrv=50", "hrv=60");

    assertThat(row("TOPK(hrv, 2) AS t, MOST_FREQUENT(hrv, 2) AS f").json())
        .endsWith("\"t\":null,\"f\":null,\"suppressed\":[\"t\",\"f\"]}");
  }

  @Test
  void cellWithEnoughHolders_orWithoutValues_isWritten() {
    owners(3, "height=5");

    Row row = row("SUM(pulse BY height) AS b, SUM(hrv) AS s, SUM(pulse) AS t");

    assertThat(row.json()).endsWith("\"b\":[210,0,0,0],\"s\":0,\"t\":210}");
  }

  @Test
  void smallBucket_takesAnotherAlongOnlyBesideTheTotal() {
    owners(4, "height=5");
    owners(3, "height=15");
    owners(1, "height=35");

    assertThat(row("SUM(pulse BY height) AS b").text("b")).isEqualTo("[280,210,0,null]");
    assertThat(
            row("SUM(pulse BY height) AS b, SUM(pulse) AS t, COUNT(pulse BY height) AS n").json())
        .endsWith("\"b\":[280,null,0,null],\"t\":560,\"n\":[4,3,0,1],\"suppressed\":[\"b\"]}");
  }

  @Test
  void twoSmallBucketsOfOneOwner_doNotHideEachOther() {
    owners(3, "height=5");
    owners(1, "height=25", "height=35");

    assertThat(row("SUM(pulse BY height) AS b, SUM(pulse) AS t").json())
        .contains("\"b\":[null,0,null,null],\"t\":350");
  }

  @Test
  void largeRemainder_hidesASmallBucketByItself() {
    owners(3, "height=5");
    owners(3, "");
    owners(1, "height=35");

    assertThat(row("SUM(pulse BY height) AS b, SUM(pulse) AS t").text("b"))
        .isEqualTo("[210,0,0,null]");
  }

  @Test
  void totalOfSmallBucketsAlone_isWritten() {
    owners(2, "height=5 mood=calm");
    owners(2, "height=15 mood=calm");
    owners(2, "height=25 mood=glad");
    owners(2, "height=35 mood=glad");

    assertThat(suppressed("SUM(pulse BY height) AS b, SUM(pulse) AS t, SUM(pulse BY mood) AS m"))
        .containsExactly("b");
  }

  @Test
  void smallRemainder_ofAFilterOrAPairOrMissingBuckets_hidesThePart() {
    owners(4, "mood=calm hrv=1 height=5");
    owners(1, "");

    for (String part :
        List.of(
            "SUM(pulse) FILTER (WHERE calm)",
            "HISTOGRAM(pulse) FILTER (WHERE calm)",
            "REGR_INTERCEPT(pulse, hrv)",
            "AVG(pulse BY height)")) {
      assertThat(suppressed(part + " AS part")).as(part).isEmpty();
      assertThat(suppressed("HISTOGRAM(pulse) AS t, " + part + " AS part")).containsExactly("part");
    }
  }

  @Test
  void filterWithinAnother_orDisjointFilters_leaveRemaindersToo() {
    owners(3, "mood=calm");
    owners(1, "mood=glad");
    owners(3, "mood=sad");
    assertThat(suppressed(filtered("calm") + ", " + filtered("notSad"))).containsExactly("calm");

    owners.clear();
    owners(3, "mood=calm");
    owners(4, "mood=glad");
    owners(1, "mood=sad");
    assertThat(suppressed(filtered("calm") + ", " + filtered("glad"))).isEmpty();
    assertThat(suppressed(filtered("calm") + ", " + filtered("glad") + ", SUM(pulse) AS t"))
        .containsExactly("calm");
  }

  @Test
  void filterOnTheBucketedAttribute_isHeldAgainstTheBucketsThatItTouches() {
    owners(3, "height=5");
    owners(3, "height=15");
    owners(4, "height=20");
    owners(1, "height=21");

    assertThat(row("SUM(pulse BY height) AS b, " + filtered("high")).json())
        .contains("\"b\":[210,null,350,0],\"high\":490");
  }

  @Test
  void filteredBucket_isHeldAgainstTheSameBucket() {
    owners(3, "height=5 mood=calm");
    owners(1, "height=5");
    owners(3, "height=15 mood=calm");
    owners(3, "height=15");

    assertThat(
            row("SUM(pulse BY height) AS b, SUM(pulse BY height) FILTER (WHERE calm) AS f").json())
        .contains("\"b\":[280,420,0,0],\"f\":[null,210,0,0]");
  }

  @Test
  void twoTablesWithoutTheirTotal_cannotBeSubtracted() {
    owners(3, "height=5 mood=calm");
    owners(4, "height=15 mood=calm");
    owners(1, "mood=calm");

    assertThat(row("SUM(pulse BY height) AS b, SUM(pulse BY mood) AS m").json())
        .contains("\"b\":[null,280,0,0],\"m\":[0,560,0]");
  }

  @Test
  void mergedBuckets_areOneCell_andASumOfTheFinerOnes() {
    owners(3, "height=5");
    owners(2, "height=25");
    owners(2, "height=35");
    String halves = "SUM(pulse BY height BUCKETS (0, 20, 40)) AS halves";
    assertThat(row(halves).text("halves")).isEqualTo("[210,280]");

    owners(1, "height=15");
    assertThat(row(halves + ", SUM(pulse BY height) AS b").json())
        .contains("\"halves\":[280,null],\"b\":[null,null,null,null]");
  }

  /** Tries every linear combination of what is written, with none of the product's code. */
  @Test
  void randomCrossTables_giveNoTotalOfTooFewOwners() {
    Random random = new Random(1);
    List<String> items =
        List.of(
            "SUM(pulse) AS t",
            "SUM(pulse) FILTER (WHERE calm) AS tc",
            "SUM(pulse BY height) AS b",
            "SUM(pulse BY height) FILTER (WHERE calm) AS bc");
    int written = 0;
    for (int round = 0; round < 400; round++) {
      owners.clear();
      // An atom is a height's bucket, or 3 for none, and whether the reading is calm.
      List<Integer> atoms = new ArrayList<>();
      int[] holders = new int[8];
      for (int atom = 0; atom < holders.length; atom++) {
        holders[atom] = atom == 0 ? 3 : List.of(0, 1, 1, 3, 3, 4).get(random.nextInt(6));
        String height = atom / 2 == 3 ? "" : " height=" + atom / 2 * 10;
        owners(holders[atom], (atom % 2 == 0 ? "mood=calm" : "mood=sad") + height);
        if (holders[atom] > 0) {
          atoms.add(atom);
        }
      }
      int chosen = 1 + random.nextInt(15);
      Row row =
          row(
              IntStream.range(0, 4)
                  .filter(item -> (chosen >> item & 1) == 1)
                  .mapToObj(items::get)
                  .collect(
                      Collectors.joining(
                          ", ", "COUNT(pulse BY height) FILTER (WHERE calm), ", "")));
      List<IntPredicate> known = writtenSums(row);
      written += known.size();
      for (int one : atoms) {
        for (int other : atoms) {
          if (holders[one] + (one == other ? 0 : holders[other]) < 3) {
            List<Integer> rest = atoms.stream().filter(at -> at != one && at != other).toList();
            assertThat(rank(known, rest))
                .as("atoms %d and %d of %s in %s", one, other, Arrays.toString(holders), row.json())
                .isEqualTo(rank(known, atoms));
          }
        }
      }
    }
    assertThat(written).isGreaterThan(800);
  }

  private static List<IntPredicate> writtenSums(Row row) {
    List<IntPredicate> known = new ArrayList<>();
    for (String filter : List.of("", "c")) {
      IntPredicate passes = atom -> filter.isEmpty() || atom % 2 == 0;
      if (row.get("t" + filter) != null) {
        known.add(passes);
      }
      if (row.get("b" + filter) instanceof List<?> buckets) {
        IntStream.range(0, 3)
            .filter(bucket -> buckets.get(bucket) != null)
            .forEach(bucket -> known.add(passes.and(atom -> atom / 2 == bucket)));
      }
    }
    return known;
  }

  private static int rank(List<IntPredicate> sums, List<Integer> atoms) {
    List<long[]> basis = new ArrayList<>();
    for (IntPredicate sum : sums) {
      long[] left = atoms.stream().mapToLong(atom -> sum.test(atom) ? 1 : 0).toArray();
      for (long[] known : basis) {
        int pivot = IntStream.range(0, known.length).filter(i -> known[i] != 0).min().orElseThrow();
        long factor = left[pivot];
        Arrays.setAll(left, i -> left[i] * known[pivot] - known[i] * factor);
      }
      if (Arrays.stream(left).anyMatch(each -> each != 0)) {
        basis.add(left);
      }
    }
    return basis.size();
  }

  @Test
  void withoutBits_theCountDecides() {
    owners(2, "hrv=1", "hrv=1", "hrv=1", "hrv=1");
    owners(1, "hrv=1", "hrv=1", "hrv=1");
    BoundQuery query = bind("SUM(hrv) AS s");
    int counted = query.projection().cells().counted().rows().size();

    assertThat(row(query, Arrays.copyOf(words(query), counted)).get("s")).isNull();
    owners(1, "hrv=1");
    assertThat(row(query, Arrays.copyOf(words(query), counted)).text("s")).isEqualTo("12");
    assertThat(row(query, Arrays.copyOf(words(query), 1)).get("s")).isNull();
  }

  @Test
  void bitsThatStayMasked_countForNothing() {
    owners(4, "");
    owners(1, "hrv=1");
    BoundQuery query = bind("SUM(hrv) AS s");
    long[] words = words(query);
    words[words.length - 1] = 0x1234_5678_9abc_def0L;

    assertThat(row(query, words).get("s")).isNull();
  }

  @Test
  void threshold_allowsForOwnersWithSeveralStreamsAndForPublicOnes() {
    List<CellThreshold.Holder> counted =
        List.of(
            new CellThreshold.Holder(1, 1),
            new CellThreshold.Holder(5, 2),
            new CellThreshold.Holder(1, 1),
            new CellThreshold.Holder(1, 1));

    assertThat(CellThreshold.of(3, counted, 2, 4)).isEqualTo(new CellThreshold(4, 10, 36));
  }

  @Test
  void cellThatEveryContributorHolds_needsNoWordAndNoField() {
    BoundQuery held = bind("VAR_POP(pulse) AS v, COUNT(hrv) AS n");
    BoundQuery idle =
        Queries.bind(
            "SELECT SUM(pulse) AS s FROM Watch" + Queries.HOURLY,
            Queries.schema("idle: present\n" + YAML));

    assertThat(held.projection().cells().words(10)).isEmpty();
    assertThat(held.projection().fields()).doesNotContain(Row.SUPPRESSED);
    assertThat(idle.projection().cells().bits()).hasSize(1);
    assertThat(idle.projection().fields()).endsWith(Row.SUPPRESSED);
  }

  @Test
  void avro_hasRoomForTheNullsAndTheirNames() throws IOException {
    owners(3, "height=5");
    owners(1, "height=35");
    BoundQuery query = bind("SUM(pulse BY height) AS b");
    Projection projection = query.projection();

    GenericRecord read =
        new BinaryMessageDecoder<GenericRecord>(new GenericData(), projection.avroSchema())
            .decode(projection.encode(row(query, words(query)), ValueFormat.AVRO));

    assertThat(((List<?>) read.get("b")).stream().map(each -> each == null))
        .containsExactly(false, false, false, true);
    assertThat(read.get(Row.SUPPRESSED)).hasToString("[b]");
  }

  @Test
  void revision_leavesOutWhatAnyPartWould_soNoDifferenceShowsASmallCell() {
    BoundQuery query = bind("SUM(pulse BY height) AS b, SUM(pulse) AS t, SUM(hrv) AS s");
    owners(4, "height=5 hrv=10");
    owners(4, "height=15");
    owners(4, "height=35");
    Release first = takePart(query);
    owners(4, "height=5");
    owners(3, "height=15");
    owners(1, "height=35 hrv=99");
    Release late = takePart(query);
    owners(3, "height=35 hrv=10");
    Release later = takePart(query);

    assertThat(revision(query, first)).endsWith("\"b\":[280,280,0,280],\"t\":840,\"s\":40}");
    // With the second bucket, the difference of the totals would give the one late owner's pulse.
    assertThat(revision(query, first, late))
        .endsWith("\"b\":[560,null,0,null],\"t\":1400,\"s\":null,\"suppressed\":[\"b\",\"s\"]}");
    assertThat(revision(query, first, late, later))
        .contains("\"b\":[560,null,0,null],\"t\":1610,\"s\":null");
    assertThat(revision(query, late, first)).isEqualTo(revision(query, first, late));
  }

  @Test
  void revision_ofPartsWithAndWithoutWordsForCells_isTheRowOfAllReadings() {
    BoundQuery query =
        bind("VAR_POP(hrv) AS v, MEDIAN(hrv) AS m, CORR(hrv, pulse) AS c, AVG(pulse BY mood) AS a");
    List<Map<String, Object>> open =
        List.of(Map.of("pulse", 120, "hrv", 250, "mood", "sad"), Map.of("pulse", 90, "hrv", 110));
    owners(3, "hrv=10 mood=sad", "hrv=150 mood=glad");
    List<Map<String, Object>> all = new ArrayList<>(open);
    owners.forEach(all::addAll);
    List<Release> parts =
        List.of(new Release(Queries.opened(query, open), 2, 1, 1, List.of()), takePart(query));

    assertThat(query.projection().released(Map.of(), Queries.FIRST_HOUR, parts, all.size()))
        .isEqualTo(Queries.row(query, all));
  }

  private static String revision(BoundQuery query, Release... parts) {
    return query.projection().released(Map.of(), Queries.FIRST_HOUR, List.of(parts), 0).json();
  }

  /** The release of the owners so far, who then leave. */
  private Release takePart(BoundQuery query) {
    Release part = release(words(query));
    owners.clear();
    return part;
  }

  private static String filtered(String predicate) {
    return "SUM(pulse) FILTER (WHERE " + predicate + ") AS " + predicate;
  }

  /** Adds owners who each have these readings, with a pulse of 70 in all. */
  private void owners(int count, String... readings) {
    List<Map<String, Object>> own = new ArrayList<>();
    for (String text : readings) {
      Map<String, Object> reading = new HashMap<>(Map.of("pulse", 70));
      for (String field : text.isEmpty() ? new String[0] : text.split(" ", -1)) {
        String[] parts = field.split("=", -1);
        reading.put(parts[0], parts[0].equals("mood") ? parts[1] : Long.valueOf(parts[1]));
      }
      own.add(reading);
    }
    owners.addAll(Collections.nCopies(count, own));
  }

  private static BoundQuery bind(String selectList) {
    return Queries.bind("SELECT " + selectList + " FROM Watch" + Queries.HOURLY, SCHEMA);
  }

  private List<String> suppressed(String selectList) {
    return row(selectList).get(Row.SUPPRESSED) instanceof List<?> names
        ? names.stream().map(String::valueOf).toList()
        : List.of();
  }

  private Row row(String selectList) {
    BoundQuery query = bind(selectList);
    return row(query, words(query));
  }

  private Row row(BoundQuery query, long[] words) {
    return query.projection().released(Map.of(), Queries.FIRST_HOUR, release(words));
  }

  private Release release(long[] words) {
    CellThreshold threshold =
        CellThreshold.of(
            3, Collections.nCopies(owners.size(), new CellThreshold.Holder(1, 1)), 0, 4);
    return new Release(words, owners.size(), 1, 1, List.of(), threshold);
  }

  private long[] words(BoundQuery query) {
    Cells cells = query.projection().cells();
    long[] words = new long[cells.outputWidth()];
    for (List<Map<String, Object>> readings : owners) {
      Map<Column, long[]> totals = Queries.totals(query, readings);
      long[] rows = Queries.opened(cells.counted(), totals);
      for (int word = 0; word < words.length; word++) {
        words[word] +=
            word < rows.length
                ? rows[word]
                : cells
                    .bits()
                    .get(word - rows.length)
                    .of(
                        cell ->
                            cell.countElements().stream()
                                .mapToLong(element -> totals.get(cell.column())[element])
                                .sum());
      }
    }
    return words;
  }
}
