package io.zeph.cli.internal.replay;

import io.zeph.cli.internal.input.SortedReadings;
import io.zeph.query.internal.result.Note;
import io.zeph.query.internal.result.Projection;
import io.zeph.query.internal.result.Row;
import io.zeph.query.internal.result.RowNotes;
import io.zeph.query.internal.sql.Bound;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.query.internal.sql.Statement;
import io.zeph.server.Analyst;
import io.zeph.server.QueryOutline;
import io.zeph.server.Recipient;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.PolicyRefusedException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.plan.Windows;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One query of a replay's file, and how its rows are printed.
 *
 * @param alone whether the file has no other
 * @param recipient opens the rows, if the user has given its key
 */
record ReplayQuery(
    Statement.Query statement, Bound bound, boolean alone, @Nullable Recipient recipient) {
  private static final String DEFAULT_NAME = "Replay";

  String name() {
    return Objects.requireNonNullElse(bound.name(), DEFAULT_NAME);
  }

  /** How a message begins: with the file, and with line and column if it has several queries. */
  String place() {
    return alone
        ? statement.source()
        : "%s:%d:%d".formatted(statement.source(), statement.line(), statement.column());
  }

  /** Says which query a sentence is about, if that needs saying. */
  String about(String sentence) {
    return alone ? sentence : name() + ": " + sentence;
  }

  /** Runs a step whose errors do not say which query is at fault. */
  void placing(Runnable step) {
    try {
      step.run();
    } catch (InvalidInputException e) {
      throw alone ? e : new InvalidInputException(place() + ": " + e.getMessage());
    } catch (PolicyRefusedException e) {
      throw alone ? e : new PolicyRefusedException(place() + ": " + e.getMessage());
    }
  }

  boolean givesSingleReadings() {
    return bound.base().disclosure().scope() == Disclosure.Scope.EVENTS;
  }

  /** The windows that it decrypts or adds up. A hopping query's are its steps. */
  Windows windows() {
    return bound.windows().step();
  }

  /** From the start of the first reading's window to the end of the last one's. */
  Window span(SortedReadings readings) {
    return new Window(
        windows().at(readings.first().timeMillis()).start(),
        windows().at(readings.last().timeMillis()).end());
  }

  /**
   * The fields of the rows that are printed. No window is live, and none can recover.
   *
   * @param derived whether the rows are made of another query's, or of its own steps
   */
  List<String> fields(Analyst analyst, boolean derived) {
    if (derived) {
      return analyst.outline(name()).orElseThrow().fields().stream()
          .filter(
              field ->
                  !(field.kind().equals("fixed") && field.name().equals(Note.RETRY_UNTIL.field())))
          .map(QueryOutline.Field::name)
          .toList();
    }
    Projection projection = bound.base().projection();
    if (bound.base().recipient() == null || recipient != null) {
      return projection.fieldsWithout(Note.EXPECTED, Note.RETRY_UNTIL);
    }
    Row sealed =
        projection.annotated(
            projection.sealed(Map.of(), new Window(0, 0), 0, ""), new RowNotes(null, null, 0));
    return Stream.concat(sealed.values().keySet().stream(), Stream.of(Row.REASON)).toList();
  }

  /** The query to launch. A replay ends when it has counted its rows, so it needs every one. */
  String launchedSql() {
    return omitsFilteredRows() ? bound.sql() + " WITH (FILTERED_ROWS = 'MARK')" : bound.sql();
  }

  /** Takes a row that is opened. */
  boolean prints(byte[] row) {
    return !omitsFilteredRows()
        || !RowOrder.parse(row).path(Row.STATUS).asText().equals(Row.FILTERED);
  }

  /** A row of the results topic as it is printed. */
  byte[] open(byte[] row) {
    return recipient == null
        ? row
        : recipient
            .open(row)
            .orElseThrow(() -> new ZephException("the results hold a row for another recipient"))
            .json()
            .getBytes(StandardCharsets.UTF_8);
  }

  private boolean omitsFilteredRows() {
    return bound instanceof BoundQuery query
        && query.projection().hasHaving()
        && !query.projection().marksFiltered();
  }
}
