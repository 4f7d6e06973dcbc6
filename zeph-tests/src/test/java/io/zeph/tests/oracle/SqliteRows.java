package io.zeph.tests.oracle;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The rows that queries must give, computed by SQLite from the plain readings. It uses nothing of
 * the product. Times are in seconds.
 */
final class SqliteRows implements AutoCloseable {
  static final int FLOOR = 3;

  /** More than the longest step. */
  private static final long MARGIN = Duration.ofDays(35).toSeconds();

  /** A row without its window's start and its group. */
  record Expected(Instant end, String status, int contributors, List<@Nullable Double> values) {}

  /** The time in which a query's windows start that have had their rows. */
  private record Span(long from, long until) {}

  private final Connection sqlite = DriverManager.getConnection("jdbc:sqlite::memory:");
  private final Span run;
  private final Map<String, Span> spans = new HashMap<>();

  SqliteRows(Instant start, Instant end) throws SQLException {
    run = new Span(start.getEpochSecond(), end.getEpochSecond());
    sqlite.setAutoCommit(false);
    update("CREATE TABLE clock (zone, at, local)");
    update("CREATE TABLE reports (start, region, tariff, home)");
    update("CREATE TABLE readings (at, region, tariff, home, wh)");
    try (PreparedStatement insert = sqlite.prepareStatement("INSERT INTO clock VALUES (?, ?, ?)")) {
      for (String zone : Step.ZONES) {
        for (long at = run.from() - MARGIN; at < run.until() + MARGIN; at += 3600) {
          ZoneOffset ahead = ZoneId.of(zone).getRules().getOffset(Instant.ofEpochSecond(at));
          insert.setString(1, zone);
          insert.setLong(2, at);
          insert.setLong(3, at + ahead.getTotalSeconds());
          insert.executeUpdate();
        }
      }
    }
  }

  /** The borders of some windows, within the run. */
  List<Instant> borders(Step step) throws SQLException {
    List<Instant> borders = new ArrayList<>();
    select(
        "SELECT start FROM (%s) WHERE start BETWEEN %d AND %d ORDER BY 1"
            .formatted(windows(step, 1), run.from(), run.until()),
        row -> borders.add(Instant.ofEpochSecond(row.getLong(1))));
    return borders;
  }

  /**
   * Notes what a home read in a window of the first query.
   *
   * @param arrives whether the transformer ever gets it
   */
  void add(
      Instant start,
      String region,
      String tariff,
      String home,
      Map<Instant, Integer> readings,
      boolean arrives)
      throws SQLException {
    String name = arrives ? "'" + home + "'" : "NULL";
    update(
        "INSERT INTO reports VALUES (%d, '%s', '%s', %s)"
            .formatted(start.getEpochSecond(), region, tariff, name));
    for (var each : readings.entrySet()) {
      update(
          "INSERT INTO readings VALUES (%d, '%s', '%s', %s, %d)"
              .formatted(each.getKey().getEpochSecond(), region, tariff, name, each.getValue()));
    }
  }

  /**
   * Decides which of the first query's cells are withheld or suppressed, and hides their values.
   */
  void publish(Step step, Instant from, Instant until) throws SQLException {
    spans.put("Meter", new Span(from.getEpochSecond(), until.getEpochSecond()));
    update(
        """
        CREATE TABLE arrived AS SELECT start, region, tariff, home, wh
        FROM (%s) JOIN readings ON at >= start AND at < stop WHERE home NOT NULL
        """
            .formatted(windows(step, 1)));
    update(
        """
        CREATE TABLE cells AS SELECT start, region, tariff, contributors,
          CASE WHEN contributors < %1$d THEN 'withheld'
               WHEN holders BETWEEN 1 AND %1$d - 1 THEN 'suppressed' ELSE 'open' END AS state
        FROM (SELECT start, region, tariff, COUNT(home) AS contributors FROM reports GROUP BY 1, 2, 3)
        LEFT JOIN (SELECT start, region, tariff, COUNT(DISTINCT home) AS holders FROM arrived
                   GROUP BY 1, 2, 3) USING (start, region, tariff)
        """
            .formatted(FLOOR));
  }

  /**
   * The last row of each window and group, by the window's start and the group's values. The
   * query's source must have been asked for before.
   */
  Map<String, Expected> of(RandomQuery query, boolean derived) throws SQLException {
    RandomQuery source = query.source();
    Span given = Objects.requireNonNull(spans.get(source == null ? "Meter" : source.name()));
    chooseWindows(query, given);
    update("DROP TABLE IF EXISTS parts");
    update(
        """
        CREATE TABLE parts AS SELECT w.start, w.stop, %s AS grp, p.region || p.tariff AS origin, p.*
        FROM windows w JOIN (%s) p ON at >= w.start AND at < w.stop WHERE %s
        """
            .formatted(
                query.groups().isEmpty() ? "''" : String.join(" || ' ' || ", query.groups()),
                source == null ? partsOfTotals(query, derived) : partsOfRows(source, query.above()),
                query.where().isEmpty() ? "TRUE" : query.where()));
    List<String> fields = new ArrayList<>();
    for (int i = 0; i < query.fields().size(); i++) {
      fields.add(query.fields().get(i).sqlite() + " AS " + RandomQuery.fieldName(i));
    }
    update(
        """
        CREATE TABLE %s AS SELECT start, stop, grp, %s AS region, %s AS tariff, contributors,
          MAX(lacking) OR start < %d AS incomplete,
          CASE WHEN NOT MAX(used) THEN IIF(MAX(missing), 'withheld', 'filtered')
               WHEN (%s) IS NOT TRUE THEN 'filtered'
               WHEN MAX(lacking) OR start < %4$d THEN 'partial' ELSE 'released' END AS status, %s
        FROM parts LEFT JOIN (
          SELECT start, grp, SUM(least) AS contributors FROM (
            SELECT start, grp, MIN(owners) AS least FROM parts WHERE used GROUP BY start, grp, origin)
          GROUP BY start, grp) USING (start, grp)
        GROUP BY start, grp
        """
            .formatted(
                query.name(),
                query.groups().contains("region") ? "region" : "''",
                query.groups().contains("tariff") ? "tariff" : "''",
                given.from(),
                query.having() == null ? "TRUE" : query.having().sqlite(),
                String.join(", ", fields)));
    return read(query);
  }

  @Override
  public void close() throws SQLException {
    sqlite.close();
  }

  private void chooseWindows(RandomQuery query, Span given) throws SQLException {
    long start = Objects.requireNonNull(spans.get("Meter")).from();
    update("DROP TABLE IF EXISTS windows");
    update("CREATE TABLE windows AS %s".formatted(windows(query.step(), query.steps())));
    // Without a START_TIME, the first is the one that is running at the launch.
    long from =
        query.past()
            ? number("SELECT MIN(start) FROM windows WHERE start >= " + start)
            : number("SELECT MAX(start) FROM windows WHERE start <= " + start);
    long until =
        number("SELECT MIN(start) FROM windows WHERE stop IS NULL OR stop > " + given.until());
    update("DELETE FROM windows WHERE start < %d OR start >= %d".formatted(from, until));
    spans.put(query.name(), new Span(from, until));
  }

  private static String windows(Step step, int steps) {
    return """
    SELECT MIN(at) AS start, LEAD(MAX(at) + 3600, %d) OVER (ORDER BY MIN(at)) AS stop
    FROM clock WHERE zone = '%s' GROUP BY %s
    """
        .formatted(steps - 1, step.zone(), step.key());
  }

  /** The first query calls a row with a suppressed cell released. */
  private static String partsOfTotals(RandomQuery query, boolean derived) {
    return """
    SELECT start AS at, region, tariff, contributors AS owners,
      state = 'open' OR (state = 'suppressed' AND %s) AS used, state <> 'open' AS missing,
      state <> 'open' AND %s AS lacking, IIF(state = 'open', 0, NULL) AS zero,
      IIF(state = 'open', wh, NULL) AS wh, IIF(state <> 'withheld' AND wh NOT NULL, 1, NULL) AS counted
    FROM cells LEFT JOIN arrived USING (start, region, tariff)
    """
        .formatted(query.counts(), derived);
  }

  /** An incomplete row counts even if a condition leaves it out, since the whole might pass. */
  private static String partsOfRows(RandomQuery source, @Nullable Integer above) {
    return """
    SELECT start AS at, region, tariff, contributors AS owners, used, missing,
      missing OR incomplete AS lacking, IIF(used, total, NULL) AS total
    FROM (SELECT *, status IN ('released', 'partial') AND (total > %d) IS TRUE AS used,
            status = 'withheld' OR (status <> 'filtered' AND total IS NULL) AS missing FROM %s)
    """
        .formatted(Objects.requireNonNullElse(above, -1), source.name());
  }

  private Map<String, Expected> read(RandomQuery query) throws SQLException {
    Map<String, Expected> rows = new TreeMap<>();
    select(
        "SELECT * FROM %s WHERE status <> 'filtered'".formatted(query.name()),
        row -> {
          String status = row.getString("status");
          List<@Nullable Double> values = new ArrayList<>();
          for (int i = 0; i < query.fields().size(); i++) {
            values.add(
                row.getObject(RandomQuery.fieldName(i)) instanceof Number value
                        && !status.equals("withheld")
                    ? value.doubleValue()
                    : null);
          }
          rows.put(
              Instant.ofEpochSecond(row.getLong("start")) + " " + row.getString("grp"),
              new Expected(
                  Instant.ofEpochSecond(row.getLong("stop")),
                  status,
                  row.getInt("contributors"),
                  values));
        });
    return rows;
  }

  private interface RowReader {
    void read(ResultSet row) throws SQLException;
  }

  private long number(String sql) throws SQLException {
    long[] number = new long[1];
    select(sql, row -> number[0] = row.getLong(1));
    return number[0];
  }

  private void select(String sql, RowReader reader) throws SQLException {
    try (Statement statement = sqlite.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      while (rows.next()) {
        reader.read(rows);
      }
    }
  }

  private void update(String sql) throws SQLException {
    try (Statement statement = sqlite.createStatement()) {
      statement.executeUpdate(sql);
    }
  }
}
