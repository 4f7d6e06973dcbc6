package io.zeph.query.internal.result;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.query.internal.sql.Queries;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.avro.LogicalTypes;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Seeded random expressions, against SQLite over the plain readings. */
class ExpressionOracleTest {
  private static final int ROUNDS = 400;
  private static final List<String> REGIONS =
      List.of("", "a", "ab", "Ab", "aab", "abab", "a%", "_b", "b!", "\\", "a😀b", "😀");

  private final RandomExpressions random = new RandomExpressions(20);
  private final Map<Map<String, String>, List<Map<String, Object>>> groups = new LinkedHashMap<>();
  private Connection sqlite;

  @BeforeEach
  void fillBoth() throws SQLException {
    sqlite = DriverManager.getConnection("jdbc:sqlite::memory:");
    try (java.sql.Statement setUp = sqlite.createStatement()) {
      setUp.execute("PRAGMA case_sensitive_like = ON");
      setUp.execute(
          "CREATE TABLE Sensor (region TEXT, age INTEGER, pulse INTEGER, `skin-temp` INTEGER)");
    }
    Random data = new Random(1);
    for (int i = 0; i < REGIONS.size(); i++) {
      for (int count = 1 + data.nextInt(4); count > 0; count--) {
        insert(
            REGIONS.get(i),
            i % 3 == 0 ? null : i - 4,
            data.nextInt(5),
            i % 4 == 0 || count == 2 ? null : data.nextInt(101) - 50);
      }
    }
  }

  @AfterEach
  void close() throws SQLException {
    sqlite.close();
  }

  @Test
  void integersAndHaving_agreeExactly() throws SQLException {
    int kept = 0;
    for (int round = 0; round < ROUNDS; round++) {
      String value = random.whole(3);
      String clauses =
          (round % 4 == 0 ? "WHERE " + random.like() : "")
              + " GROUP BY region, age HAVING "
              + random.condition(2);
      Map<String, Object> expected = expected(value, clauses);
      assertThat(numbers(actual(value, clauses), 0))
          .as("%s %s", value, clauses)
          .isEqualTo(numbers(expected, 0));
      kept += expected.size();
    }
    assertThat(kept).isBetween(ROUNDS * REGIONS.size() / 5, ROUNDS * REGIONS.size() * 4 / 5);
  }

  @Test
  void conditions_agreeAlsoWhereTheyAreUnknown() throws SQLException {
    for (int round = 0; round < ROUNDS; round++) {
      String condition = round % 2 == 0 ? random.condition(2) : random.like();
      Map<String, Object> expected = expected(condition, "GROUP BY region, age");
      expected.replaceAll((region, truth) -> truth == null ? null : truth.equals(1));
      assertThat(actual(condition, "GROUP BY region, age")).as(condition).isEqualTo(expected);
    }
  }

  @Test
  void decimals_agreeExactly() throws SQLException {
    for (int round = 0; round < ROUNDS; round++) {
      RandomExpressions.Exact value = random.decimal(3);
      assertThat(numbers(actual(value.zeph(), "GROUP BY region, age"), 0))
          .as(value.zeph())
          .isEqualTo(numbers(expected(value.sqlite(), "GROUP BY region, age"), value.scale()));
    }
  }

  @Test
  void quotientsAndMeans_agreeTo13Digits() throws SQLException {
    for (int round = 0; round < ROUNDS; round++) {
      RandomExpressions.Exact a = random.decimal(2);
      RandomExpressions.Exact b = random.decimal(1);
      String value = "AVG(`skin-temp`) * " + a.zeph() + " / " + b.zeph();
      Map<String, Object> actual = actual(value, "GROUP BY region, age");
      expected("AVG(`skin-temp`) / 10 * " + a.real() + " / " + b.real(), "GROUP BY region, age")
          .forEach(
              (region, number) -> {
                if (number == null) {
                  assertThat(actual).as(value).containsEntry(region, null);
                } else {
                  assertThat(((BigDecimal) actual.get(region)).doubleValue())
                      .as(value)
                      .isCloseTo((Double) number, Percentage.withPercentage(1e-11));
                }
              });
    }
  }

  private void insert(String region, Integer age, int pulse, Integer tenths) throws SQLException {
    try (PreparedStatement insert =
        sqlite.prepareStatement("INSERT INTO Sensor VALUES (?, ?, ?, ?)")) {
      insert.setString(1, region);
      insert.setObject(2, age);
      insert.setInt(3, pulse);
      insert.setObject(4, tenths);
      insert.execute();
    }
    Map<String, Object> reading = new HashMap<>(Map.of("pulse", pulse, "worn", true));
    if (tenths != null) {
      reading.put("skin-temp", BigDecimal.valueOf(tenths, 1));
    }
    Map<String, String> labels =
        age == null ? Map.of("region", region) : Map.of("region", region, "age", age.toString());
    groups.computeIfAbsent(labels, unused -> new ArrayList<>()).add(reading);
  }

  private Map<String, Object> expected(String value, String clauses) throws SQLException {
    Map<String, Object> values = new HashMap<>();
    try (PreparedStatement select =
            sqlite.prepareStatement("SELECT region, " + value + " FROM Sensor s " + clauses);
        ResultSet rows = select.executeQuery()) {
      while (rows.next()) {
        values.put(rows.getString(1), rows.getObject(2));
      }
    }
    return values;
  }

  private Map<String, Object> actual(String value, String clauses) {
    BoundQuery query =
        Queries.bind(
            "SELECT " + value + " AS v, COUNT(pulse) FROM Sensor s " + clauses + Queries.HOURLY);
    Map<String, Object> values = new HashMap<>();
    groups.forEach(
        (labels, readings) -> {
          Row row =
              query
                  .projection()
                  .released(
                      labels,
                      Queries.FIRST_HOUR,
                      new Release(Queries.opened(query, readings), 1, 1, 1, List.of()));
          if (query.filter().matches("id", labels) && !row.isFiltered()) {
            values.put(labels.get("region"), row.get("v"));
          }
          // Avro stores a decimal without its scale.
          if (row.get("v") instanceof BigDecimal number
              && query
                      .projection()
                      .avroSchema()
                      .getField("v")
                      .schema()
                      .getTypes()
                      .get(1)
                      .getLogicalType()
                  instanceof LogicalTypes.Decimal type) {
            assertThat(number.scale()).as(value).isEqualTo(type.getScale());
          }
        });
    return values;
  }

  private static Map<String, Object> numbers(Map<String, Object> values, int scale) {
    values.replaceAll(
        (region, value) ->
            value == null
                ? null
                : new BigDecimal(value.toString()).movePointLeft(scale).stripTrailingZeros());
    return values;
  }
}
