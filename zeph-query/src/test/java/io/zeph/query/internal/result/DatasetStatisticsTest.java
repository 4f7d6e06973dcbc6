package io.zeph.query.internal.result;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.query.internal.sql.Queries;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.text.TextFiles;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EnabledIfEnvironmentVariable(named = "ZEPH_DATASETS", matches = ".+")
class DatasetStatisticsTest {
  @ParameterizedTest
  @CsvSource({"london-smart-meters, smart-meter, 336", "fitbit-calories, fitbit, 736"})
  void released_everyHourOfRealReadings_matchesPlaintext(String dataset, String example, int hours)
      throws IOException {
    Schema schema =
        SchemaParser.parse(example, TextFiles.read(Path.of("../examples", example, "schema.yaml")));
    Attribute x = schema.attributes().get(0);
    String moments =
        Stream.of(Moment.Function.values())
            .map(function -> function + "(" + x.name() + ") " + function)
            .collect(Collectors.joining(", "));
    String sql = "SELECT %s, HISTOGRAM(%s) shape, MEDIAN(%2$s) median FROM %s";
    BoundQuery query =
        Queries.bind(sql.formatted(moments, x.name(), schema.name()) + Queries.HOURLY, schema);
    List<BigDecimal> edges = x.edges().stream().map(x::decode).toList();
    Collection<List<BigDecimal>> byHour = valuesByHour(dataset, x.scale());

    assertThat(byHour).hasSize(hours);
    for (List<BigDecimal> values : byHour) {
      Row row = Queries.row(query, values.stream().map(value -> Map.of(x.name(), value)).toList());
      for (Moment.Function function : Moment.Function.values()) {
        double wanted = ((Number) Plaintext.moment(function.name(), values)).doubleValue();
        assertThat(((Number) row.get(function.name())).doubleValue())
            .isCloseTo(wanted, withinPercentage(1e-10));
      }
      List<BigDecimal> floors =
          values.stream().map(value -> edges.get(Plaintext.bucket(value, edges))).toList();
      assertThat(row.get("shape"))
          .isEqualTo(Plaintext.counts(floors, edges.subList(0, x.bucketCount())));
      assertThat(row.get("median")).isEqualTo(Plaintext.percentile(floors, 50));
    }
  }

  /** Both files have an id, a time and a value. A time without its minutes names the hour. */
  private static Collection<List<BigDecimal>> valuesByHour(String dataset, int scale)
      throws IOException {
    try (Stream<String> lines =
        Files.lines(Path.of(System.getenv("ZEPH_DATASETS"), dataset, "readings.csv"))) {
      return lines
          .skip(1)
          .map(line -> line.split(",", -1))
          .collect(
              Collectors.groupingBy(
                  cells -> cells[1].replaceFirst(":\\d\\d:\\d\\d", ""),
                  Collectors.mapping(
                      cells -> new BigDecimal(cells[2]).setScale(scale, RoundingMode.HALF_EVEN),
                      Collectors.toList())))
          .values();
    }
  }
}
