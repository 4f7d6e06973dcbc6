package io.zeph.cli.internal.input;

import io.zeph.cli.internal.input.sort.SpillFile;
import io.zeph.cli.internal.input.table.Header;
import io.zeph.cli.internal.input.table.InputFile;
import io.zeph.cli.internal.input.table.InputRow;
import io.zeph.cli.internal.input.table.InvalidRowException;
import io.zeph.cli.internal.input.time.TimeColumn;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.text.Suggestions;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One stream's readings in the order given. A pipe's rows are handed on as they come. A file is
 * checked whole first, so that a fault stops it before its first row.
 */
public final class ReadingFeed {
  /** A pipe's row that repeats an older one is refused anyway, once its tick has closed. */
  private static final int REMEMBERED_ROWS = 1 << 16;

  /** Takes readings one by one. It must not keep {@code reading}, which is reused. */
  public interface Visitor {
    /** Throws {@link InvalidRowException} to refuse a reading. Without times, the time is 0. */
    void visit(long timeMillis, EncodedReading reading, int clamped);
  }

  private interface RowVisitor {
    void visit(InputRow row, long timeMillis, EncodedReading reading, int clamped);
  }

  private record Fingerprint(long timeMillis, long digest) {}

  private final InputFile file;
  private final InputOptions options;
  private final Schema schema;
  private final RowReader reader;
  private final InputReport report;
  private final Map<Fingerprint, Long> recentLines = new LinkedHashMap<>();
  private @Nullable SpillFile repeats;
  private @Nullable Header knownFields;
  private boolean columnsChecked;

  /** {@code warn} is told each warning as it arises. */
  public ReadingFeed(InputFile file, InputOptions options, Schema schema, Consumer<String> warn) {
    this.file = file;
    this.options = options;
    this.schema = schema;
    this.reader = new RowReader(file, null, options, schema, null);
    this.report = new InputReport(options.skipInvalid(), warn);
  }

  /**
   * Settles how a file writes dates and numbers, finds its duplicates, and tries its rows on {@code
   * dryRun}. It does nothing for a pipe.
   *
   * @param scratch gives a private folder, which will hold digests of rows until it is deleted
   */
  public void check(Supplier<Path> scratch, Visitor dryRun) {
    if (file.isPipe()) {
      return;
    }
    reader.table().forEach(reader::observe);
    requireColumns();
    reader.requireTimeOfDay(null);
    if (reader.hasTimes()) {
      DuplicateFinder duplicates =
          new DuplicateFinder(scratch.get(), DuplicateFinder.Order.BY_LINE);
      forEachRow(
          new InputReport(options.skipInvalid()),
          (row, time, reading, clamped) -> duplicates.add(0, time, reader.digest(row), row.line()));
      repeats = duplicates.finish(file.name(), options.duplicates(), "", report);
    }
    if (!options.skipInvalid()) {
      forEach(new InputReport(/* skip= */ false), dryRun);
    }
  }

  /** Call it once, after {@link #check}. */
  public InputReport forEach(Visitor visitor) {
    forEach(report, visitor);
    return report;
  }

  private void forEach(InputReport counts, Visitor visitor) {
    try (DuplicateFinder.Repeats known =
        repeats == null ? null : new DuplicateFinder.Repeats(repeats)) {
      forEachRow(
          counts,
          (row, time, reading, clamped) -> {
            if (known != null ? known.includes(row.line()) : repeatsRecentRow(row, time)) {
              counts.addDuplicate();
            } else {
              visitor.visit(time, reading, clamped);
            }
          });
    }
  }

  private void forEachRow(InputReport counts, RowVisitor visitor) {
    EncodedReading reading = new EncodedReading(schema);
    TimeColumn times = reader.newTimeColumn(null);
    Consumer<InputRow> read =
        row -> {
          if (file.isPipe()) {
            observePiped(row);
          }
          if (reader.values().isOtherField(row)) {
            counts.addOtherField();
            return;
          }
          requireKnownFields(row.header());
          String id = reader.id(row);
          long time = reader.hasTimes() ? times.millis(id, row.line(), reader.time(row)) : 0;
          visitor.visit(row, time, reading, reader.values().read(id, row, reading));
        };
    reader.report(reader.table().forEach(row -> counts.attempt(row, read)), times, counts);
  }

  private void requireColumns() {
    reader.requireColumns();
    reader.values().warnings().forEach(report::warn);
  }

  /** A pipe is judged by its rows so far. JSON objects need not all have the same fields. */
  private void observePiped(InputRow row) {
    reader.observe(row);
    if (!columnsChecked && !row.header().isJson()) {
      requireColumns();
      if (reader.hasOnlyDates()) {
        reader.requireTimeOfDay(null);
      }
    }
    columnsChecked = true;
  }

  /** What a device sends is gone for good, so a misspelled field must not pass as a missing one. */
  private void requireKnownFields(Header object) {
    if (!object.isJson() || object.equals(knownFields)) {
      return;
    }
    Set<Integer> times =
        options.timeColumns().stream()
            .map(name -> object.column(name).orElse(-1))
            .collect(Collectors.toSet());
    List<String> attributes = schema.attributes().stream().map(Attribute::name).toList();
    for (int i = 0; i < object.names().size(); i++) {
      if (!times.contains(i) && !reader.values().reads(object, i)) {
        throw InvalidRowException.withAdvice(
            Suggestions.unknown("field", object.names().get(i), attributes)
                + " Leave it out, or name it with --time-column or --column ATTRIBUTE=FIELD.");
      }
    }
    knownFields = object;
  }

  private boolean repeatsRecentRow(InputRow row, long timeMillis) {
    if (!reader.hasTimes() || options.duplicates() == InputOptions.Duplicates.KEEP) {
      return false;
    }
    Long original =
        recentLines.putIfAbsent(new Fingerprint(timeMillis, reader.digest(row)), row.line());
    if (recentLines.size() > REMEMBERED_ROWS) {
      recentLines.remove(recentLines.keySet().iterator().next());
    }
    if (original != null && options.duplicates() == null) {
      throw new InvalidInputException(
          file.name(), row.line(), DuplicateFinder.refusal(original, 0));
    }
    return original != null;
  }
}
