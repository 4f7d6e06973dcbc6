package io.zeph.reader;

import io.zeph.query.internal.sql.Sql;
import io.zeph.query.internal.sql.Statement;
import io.zeph.reader.internal.query.QueryRun;
import io.zeph.shared.InvalidInputException;
import java.time.Instant;
import java.util.List;

/**
 * One {@code SELECT} of the query language, to run over the past of streams that a reader has
 * opened. Immutable.
 *
 * <pre>{@code
 * HistoryQuery.parse("SELECT AVG(heartrate) FROM Watch WINDOW TUMBLING (SIZE 1 HOUR)")
 *     .over(List.of(reader.open("watch")), from, until)
 *     .rows()
 *     .forEach(row -> System.out.println(row.json()));
 * }</pre>
 */
public final class HistoryQuery {
  private final Statement.Query statement;
  private final QueryRun.Options options;

  private HistoryQuery(Statement.Query statement, QueryRun.Options options) {
    this.statement = statement;
    this.options = options;
  }

  /**
   * Checks the syntax. Names are resolved by {@link #over}.
   *
   * @throws InvalidInputException with the line and column of the first fault
   */
  public static HistoryQuery parse(String sql) {
    return new HistoryQuery(Sql.parseQuery("query", sql), new QueryRun.Options(false, false));
  }

  /**
   * The same query, but a window with missing time gets the values of the rest and the status
   * {@code partial}. By default such a window is withheld.
   */
  public HistoryQuery partial() {
    return new HistoryQuery(statement, new QueryRun.Options(true, options.trend()));
  }

  /**
   * The same query, but with one row for each group and numeric field: the {@link Trend} of that
   * field over the complete windows.
   */
  public HistoryQuery trend() {
    return new HistoryQuery(statement, new QueryRun.Options(options.partial(), true));
  }

  /**
   * Binds the query to streams, for the ticks that start from {@code from} up to, but not
   * including, {@code until}. Nothing is read yet.
   *
   * @throws InvalidInputException if the query does not fit their schema, asks for noise or
   *     pseudonyms, or if a stream is given twice
   */
  public HistoryResult over(List<StreamHistory> streams, Instant from, Instant until) {
    return new QueryRun(
        statement, streams.stream().map(StreamHistory::reader).toList(), from, until, options);
  }
}
