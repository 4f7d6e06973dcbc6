package io.zeph.query.internal.derived;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.crypto.internal.Bytes;
import io.zeph.query.internal.result.CellThreshold;
import io.zeph.query.internal.result.Release;
import io.zeph.query.internal.result.Row;
import io.zeph.query.internal.sealed.QuerySource;
import io.zeph.query.internal.sealed.RowPart;
import io.zeph.query.internal.sql.Binder;
import io.zeph.query.internal.sql.Bound;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.query.internal.sql.NamedQueries;
import io.zeph.query.internal.sql.Queries;
import io.zeph.query.internal.sql.Sql;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.plan.Window;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Conversions;
import org.apache.avro.generic.GenericData;
import org.apache.avro.message.BinaryMessageDecoder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A cell is large here if it has three readings. */
class DerivationTest {
  private static final long HOUR = 3_600_000;
  private static final String DAYS = " FROM Sensor WINDOW TUMBLING (SIZE 1 DAY)";
  private static final CellThreshold THREE = new CellThreshold(Long.MAX_VALUE, 0, 3);

  @Test
  void suppressedCell_andItsComplement_areNeitherKeptNorAdded() {
    BoundQuery source = Queries.hourly("SUM(pulse) AS total, AVG(pulse BY mood) AS means");
    SourceRow small =
        row(
            source,
            0,
            List.of(readings("sad", 1, 191), readings("fine", 3, 10), readings("glad", 4, 20)));
    SourceRow large =
        row(
            source,
            1,
            List.of(readings("sad", 3, 1), readings("fine", 3, 2), readings("glad", 3, 3)));
    Bound query =
        Queries.bind(
            "SELECT SUM(pulse) AS total, SUM(pulse BY mood) AS sums, AVG(pulse BY mood) AS means"
                + DAYS);

    assertThat(small.totals().totals().array()).doesNotContain(191, 30);
    assertThat(derive(query, source, small).json())
        .contains("\"partial\"")
        .endsWith(
            "\"total\":301,\"sums\":[null,null,80],\"means\":[null,null,20.0],\"suppressed\":[\"sums\",\"means\"]}");
    assertThat(derive(query, source, small, large).json())
        .contains("\"partial\"", "\"total\":319,\"sums\":[3,6,89],\"means\":[1.0,2.0,");
    assertThat(
            derive(
                    over(source, "SELECT MAX(means[1]) AS m FROM q WINDOW TUMBLING (SIZE 1 DAY)"),
                    source,
                    small,
                    large)
                .json())
        .contains("\"partial\"", "\"m\":1.0");
    assertThat(
            derive(over(source, "SELECT total FROM q HAVING means[1] IS NULL"), source, small)
                .isFiltered())
        .isTrue();
  }

  @Test
  void cellThatIsSmallInOneRevisionsPart_isMissing() {
    BoundQuery source = Queries.hourly("SUM(pulse BY mood) AS sums");
    List<RowPart> parts =
        List.of(part(source, readings("sad", 5, 10), 1), part(source, readings("sad", 1, 191), 1));

    assertThat(
            derive(
                    Queries.bind("SELECT SUM(pulse BY mood) AS sums" + DAYS),
                    source,
                    row(source, new Window(0, HOUR), parts))
                .json())
        .contains("\"sums\":[null,0,0]");
  }

  @Test
  void suppressedHistogram_givesNoOtherStatistic() {
    BoundQuery source = Queries.hourly("MODE(mood)");

    assertThat(
            derive(
                    Queries.bind("SELECT HISTOGRAM(mood)" + DAYS),
                    source,
                    row(source, 0, List.of(readings("sad", 2, 1))))
                .get(Row.STATUS))
        .isEqualTo(Row.WITHHELD);
  }

  /** The parts differ in length and in the number of draws, and one is a revision of two. */
  @Test
  void noisySum_liesInItsInterval19TimesIn20() {
    BoundQuery source =
        Queries.bind(
            "SELECT SUM(pulse) FROM Sensor WINDOW TUMBLING (SIZE 1 HOUR) WITH (EPSILON = 1)");
    Window longer = new Window(HOUR, 4 * HOUR);
    Row row =
        derive(
            Queries.bind("SELECT SUM(pulse) AS total" + DAYS),
            source,
            row(
                source,
                new Window(0, HOUR),
                List.of(part(source, List.of(), 3), part(source, List.of(), 2))),
            row(source, longer, List.of(part(source, List.of(), 1))));
    double margin =
        ((BigDecimal) ((List<?>) ((Map<?, ?>) row.get(Row.CI95)).get("total")).get(1))
            .doubleValue();

    // An hour has up to four readings of up to 200.
    Random random = new Random(1);
    DoubleUnaryOperator laplace =
        scale -> scale * random.nextExponential() * (random.nextBoolean() ? 1 : -1);
    long inside =
        IntStream.range(0, 100_000)
            .mapToDouble(
                unused -> DoubleStream.of(800, 800, 800, 800, 800, 2400).map(laplace).sum())
            .filter(noise -> Math.abs(noise) <= margin)
            .count();
    assertThat(inside).isBetween(94_700L, 95_300L);
  }

  @Test
  void totalPast64Bits_isWithheld() {
    BoundQuery source = Queries.hourly("SUM(pulse)");
    SourceRow huge =
        row(
            source,
            new Window(0, HOUR),
            List.of(
                RowPart.of(
                    Bytes.EMPTY,
                    new Release(new long[] {Long.MAX_VALUE}, 1, 1, 1, List.of()),
                    List.of())));

    assertThat(derive(Queries.bind("SELECT SUM(pulse)" + DAYS), source, huge, huge).get(Row.REASON))
        .isEqualTo("could_overflow");
  }

  @Test
  void aggregatesOfRows_areThoseOfSql_alsoInAvro() throws IOException {
    BoundQuery source =
        Queries.hourly("SUM(pulse) / 10 AS x, TOPK(pulse, 2) AS top, HISTOGRAM(pulse) AS h");
    SourceRow[] rows =
        IntStream.range(0, 4)
            .mapToObj(
                hour ->
                    row(
                        source,
                        hour,
                        List.of(readings("sad", 5, List.of(20, 90, 40, 1).get(hour)))))
            .toArray(SourceRow[]::new);
    Bound query =
        over(
            source,
            "SELECT SUM(x) s, COUNT(*) n, AVG(x) a, MIN(x + 1) lo, MAX_BY(WINDOWSTART, x) peak,"
                + " VAR_SAMP(x) v, SUM(h[1]) low, WINDOWEND e FROM q WINDOW TUMBLING (SIZE 1 DAY)"
                + " WHERE x > 1 HAVING n = 3");
    Bound copy = over(source, "SELECT * FROM q WITH (VALUE_FORMAT = 'AVRO')");

    assertThat(derive(query, source, rows).json())
        .contains(
            "\"released\"",
            "\"s\":75.0,\"n\":3,\"a\":25.0,\"lo\":11.0,\"peak\":3600000,\"v\":325.0,\"low\":10,\"e\":86400000");
    GenericData data = new GenericData();
    data.addLogicalTypeConversion(new Conversions.DecimalConversion());
    Derivation copying = new Derivation(copy, source);
    assertThat(
            new BinaryMessageDecoder<>(data, copying.shape().avroSchema())
                .decode(copying.encode(derive(copy, source, rows[1]), 0))
                .toString())
        .contains("\"x\": 45.0, \"top\": [50, 50], \"h\": [0, 5, 0, 0]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          SELECT totl FROM q | 1:8: the rows that this query reads have no field 'totl'. Did you mean
          SELECT total FROM qq | 1:19: unknown schema or query
          SELECT total, MAX(total) FROM q | 1:8: total differs between rows; write an aggregate
          SELECT region, MAX(total) FROM q | 1:8: region differs between rows; add it to GROUP BY
          SELECT MAX(total) FROM q GROUP BY total | 1:35: GROUP BY takes the source's metadata
          SELECT total FROM q GROUP BY region | 1:30: GROUP BY needs an aggregate
          SELECT MEDIAN(total) FROM q | 1:8: over a query's rows there is no MEDIAN
          SELECT MAX(SUM(total)) FROM q | 1:12: aggregates cannot be nested
          SELECT MAX(region) FROM q | 1:8: MAX needs a number
          SELECT MAX(h) FROM q | 1:12: an aggregate takes no array
          SELECT total AS status FROM q | 1:8: rows cannot have another field 'status'
          SELECT total FROM q WHERE total = 'a' | 1:35: a number cannot be compared
          SELECT total FROM q WITH (EPSILON = 1) | 1:37: this query reads rows that are published
          SELECT total FROM q WINDOW TUMBLING (SIZE 1 DAY) | 1:21: without an aggregate
          SELECT MAX(total) FROM q WINDOW TUMBLING (SIZE 90 MINUTES) | 1:26: these windows are not made of whole windows of q
          SELECT SUM(pulse) FROM Sensor WINDOW HOPPING (SIZE 5 HOURS, ADVANCE BY 2 HOURS) | 1:52: a hopping window is made of whole steps
          SELECT SUM(pulse) FROM Sensor WINDOW HOPPING (SIZE 99 DAYS, ADVANCE BY 1 HOUR) | 1:72: a hopping window has at most 1000 steps
          SELECT pulse FROM Sensor WINDOW HOPPING (SIZE 2 HOURS, ADVANCE BY 1 HOUR) | HOPPING windows are for statistics
          """)
  void badSql_getsItsPlace(String sql, String message) {
    BoundQuery source =
        Queries.bind(
            "SELECT SUM(pulse) AS total, HISTOGRAM(pulse) AS h FROM Sensor"
                + Queries.HOURLY
                + " GROUP BY region");

    assertThatThrownBy(() -> over(source, sql))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
  }

  private static Bound over(BoundQuery source, String sql) {
    return Binder.bind(
        Sql.parseQuery("q.sql", sql), List.of(Queries.SENSOR), NamedQueries.NONE.with("q", source));
  }

  private static List<Map<String, Object>> readings(String mood, int count, int pulse) {
    return Collections.nCopies(count, Map.of("pulse", pulse, "mood", mood, "worn", true));
  }

  private static RowPart part(BoundQuery source, List<Map<String, Object>> readings, int draws) {
    long[] words =
        Queries.opened(source.projection().cells().counted(), Queries.totals(source, readings));
    return RowPart.of(Bytes.EMPTY, new Release(words, 9, draws, 1, List.of(), THREE), List.of());
  }

  private static SourceRow row(
      BoundQuery source, int hour, List<List<Map<String, Object>>> readings) {
    return row(
        source,
        new Window(hour * HOUR, (hour + 1) * HOUR),
        List.of(part(source, readings.stream().flatMap(List::stream).toList(), 1)));
  }

  private static SourceRow row(BoundQuery source, Window window, List<RowPart> parts) {
    Row row = RowPart.row(source, new QuerySource("", ""), Map.of(), window, parts, 9);
    return SourceRow.of(Bytes.EMPTY, window, source, row, 0).withTotals(source, parts);
  }

  private static Row derive(Bound query, BoundQuery source, SourceRow... parts) {
    DerivedRow row = new Derivation(query, source).begin(0, true);
    Stream.of(parts).forEach(row::add);
    return row.row();
  }
}
