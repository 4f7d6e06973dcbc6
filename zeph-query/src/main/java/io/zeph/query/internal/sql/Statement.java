package io.zeph.query.internal.sql;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.text.Times;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** One statement of the query language, whose syntax is right. */
public sealed interface Statement {
  /**
   * A SELECT, alone or in a CREATE STREAM.
   *
   * @param name null for a bare SELECT
   * @param sql the query's own text, which parses again alone
   * @param source with the line and column, where the text begins; errors count from there
   */
  record Query(@Nullable String name, String sql, String source, int line, int column)
      implements Statement {}

  record Explain(Query query) implements Statement {}

  record ShowStreams() implements Statement {}

  record ShowQueries() implements Statement {}

  record Describe(String name) implements Statement {}

  record Terminate(String name) implements Statement {}

  /** Asks again for the windows in a time that have no released row. */
  record Retry(String name, Time from, Time to) implements Statement {}

  /** A valid time as it was typed. Its zone is that of a query, unless it states an offset. */
  record Time(String text, String source, int line, int column) {
    public long millis(ZoneId zone) {
      return Times.parse(text, zone).orElseThrow().toEpochMilli();
    }

    public InvalidInputException error(String message) {
      return new InvalidInputException(source, line, column, message);
    }
  }

  /** ksqlDB's SET or UNSET, with a sentence that tells the analyst that it had no effect. */
  record Ignored(String notice) implements Statement {}
}
