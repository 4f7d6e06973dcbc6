package io.zeph.reader.internal.query;

import io.zeph.query.internal.result.Computed;
import io.zeph.query.internal.result.Note;
import io.zeph.query.internal.result.OutputField;
import io.zeph.query.internal.result.Row;
import io.zeph.query.internal.sql.Binder;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.query.internal.sql.Overflow;
import io.zeph.query.internal.sql.Statement;
import io.zeph.reader.HistoryResult;
import io.zeph.reader.HistoryRow;
import io.zeph.reader.Missing;
import io.zeph.reader.internal.StreamReader;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.schema.Schema;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A query over streams that a reader has opened. The server adds up each stream's ciphertexts, and
 * streams are added to each other here, after decryption.
 */
public final class QueryRun implements HistoryResult {
  /**
   * What the rows show.
   *
   * @param partial whether a window with missing time gets the values of the rest
   * @param trend whether lines through the windows take the place of the windows
   */
  public record Options(boolean partial, boolean trend) {}

  private final BoundQuery query;
  private final StreamLabels labels;
  private final List<StreamReader> streams;
  private final Instant from;
  private final Instant until;
  private final Options options;
  private final WindowRows windows;
  private boolean failedVerification;

  /** Leaves out the streams of other schemas, and those that the WHERE clause never matches. */
  public QueryRun(
      Statement.Query statement,
      List<StreamReader> opened,
      Instant from,
      Instant until,
      Options options) {
    if (opened.isEmpty()
        || opened.stream().map(StreamReader::id).distinct().count() < opened.size()) {
      throw new InvalidInputException("a query needs at least one stream, and each only once");
    }
    this.query =
        Binder.bind(
            statement,
            opened.stream()
                .map(StreamReader::schema)
                .sorted(Comparator.comparing(Schema::width).reversed())
                .toList());
    Long start = query.startMillis();
    Long end = query.endMillis();
    this.from = start == null ? from : Collections.max(List.of(from, Instant.ofEpochMilli(start)));
    this.until = end == null ? until : Collections.min(List.of(until, Instant.ofEpochMilli(end)));
    this.labels = new StreamLabels(query.filter());
    this.streams =
        opened.stream()
            .filter(each -> each.schema().name().equals(query.schema().name()))
            .filter(this::isEverSelected)
            .toList();
    this.options = options;
    this.windows = new WindowRows(query, labels, streams, options.partial());
    requireSuitable(statement.source());
  }

  @Override
  public List<String> streams() {
    return streams.stream().map(StreamReader::id).toList();
  }

  @Override
  public List<String> fields() {
    return options.trend()
        ? Stream.concat(windows.groupValues(Map.of()).keySet().stream(), TrendRows.FIELDS.stream())
            .toList()
        : rowFields();
  }

  @Override
  public Stream<HistoryRow> rows() {
    Stream<Row> rows;
    if (isOfEvents()) {
      rows = new EventRows(query, labels).read(streams, from, until).peek(this::noteFailure);
    } else {
      Stream<WindowRows.GroupRow> grouped =
          windows.read(from, until).peek(each -> noteFailure(each.row()));
      rows =
          options.trend()
              ? TrendRows.of(grouped.map(this::withoutDetails), from)
              : grouped.map(WindowRows.GroupRow::row);
    }
    return rows.map(row -> new HistoryRow(row.values()));
  }

  @Override
  public boolean hasFailedVerification() {
    return failedVerification;
  }

  /** A field like WINDOWSTART is a number, but has no trend to find. */
  private WindowRows.GroupRow withoutDetails(WindowRows.GroupRow window) {
    Row row = window.row();
    for (OutputField output : query.projection().outputs()) {
      if (output instanceof Computed computed && computed.isDescriptive()) {
        row = row.without(computed.name());
      }
    }
    return new WindowRows.GroupRow(window.group(), row);
  }

  private void noteFailure(Row row) {
    failedVerification |= Missing.Reason.VERIFICATION_FAILED.toString().equals(row.get(Row.REASON));
  }

  private boolean isOfEvents() {
    return query.disclosure().scope() == Disclosure.Scope.EVENTS;
  }

  private List<String> rowFields() {
    List<String> fields = new ArrayList<>(query.projection().fieldsWithout(Note.values()));
    fields.removeAll(List.of(Row.CONTRIBUTORS, Row.SHIFTED, Row.PERTURBED));
    // A reader holds the keys of each stream, so nothing is suppressed.
    if (query.projection().outputs().stream()
        .noneMatch(each -> each.name().equals(Row.SUPPRESSED))) {
      fields.remove(Row.SUPPRESSED);
    }
    if (!isOfEvents()) {
      fields.addAll(
          query.schema().integrity()
              ? List.of(WindowRows.VERIFIED, WindowRows.MISSING)
              : List.of(WindowRows.MISSING));
    }
    return fields;
  }

  private boolean isEverSelected(StreamReader stream) {
    return stream
        .metadataIn(from.toEpochMilli(), until.toEpochMilli())
        .anyMatch(metadata -> query.filter().matches(stream.id(), metadata));
  }

  private void requireSuitable(String file) {
    Disclosure disclosure = query.disclosure();
    if (disclosure.invocation() != null) {
      throw new InvalidInputException(
          file
              + ": history cannot run a proved function, since only the stream's controller opens a"
              + " sensor's batches; launch it as a query of the server");
    }
    if (query.windows().isHopping()) {
      throw new InvalidInputException(file + ": history has only TUMBLING windows");
    }
    if (disclosure.noisy() || !disclosure.pseudonyms().isEmpty()) {
      throw new InvalidInputException(
          file + ": history is exact and names its streams; leave EPSILON and PSEUDONYM out");
    }
    if (Set.copyOf(rowFields()).size() != rowFields().size()) {
      throw new InvalidInputException(
          file + ": rows of history have the fields verified and missing; select AS another name");
    }
    if (streams.stream()
        .anyMatch(each -> each.schema().tickMillis() != query.schema().tickMillis())) {
      throw new InvalidInputException("these streams have schemas of one name, but other ticks");
    }
    try {
      Overflow.require(query, streams.size());
    } catch (InvalidInputException e) {
      throw new InvalidInputException(file + ": " + e.getMessage());
    }
    if (options.trend() && isOfEvents()) {
      throw new InvalidInputException("a trend needs statistics over windows");
    }
  }
}
