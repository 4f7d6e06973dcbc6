package io.zeph.cli.internal.input;

import io.zeph.cli.internal.input.table.InputRow;
import io.zeph.cli.internal.input.table.InvalidRowException;
import io.zeph.cli.internal.input.table.LineCounts;
import io.zeph.shared.InvalidInputException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** What became of a file's rows that gave no reading, and what else the user should know. */
public final class InputReport {
  private static final int EXAMPLES = 10;

  private final boolean skip;
  private final Consumer<String> listener;
  private final List<String> examples = new ArrayList<>();
  private final Set<String> warnings = new LinkedHashSet<>();
  private long invalid;
  private long invalidMetadata;
  private long duplicates;
  private long otherFields;
  private long joined;
  private long notes;

  /** Unless {@code skip} is set, the first invalid row stops the run. */
  InputReport(boolean skip) {
    this(skip, warning -> {});
  }

  /** {@code listener} is told each warning at once, since a pipe may never end. */
  InputReport(boolean skip, Consumer<String> listener) {
    this.skip = skip;
    this.listener = listener;
  }

  /** The rows of the readings that were skipped as invalid. */
  public long invalid() {
    return invalid;
  }

  /** The rows that were dropped because they repeat another. */
  public long duplicates() {
    return duplicates;
  }

  /** The rows of InfluxDB fields that no attribute reads. */
  public long otherFields() {
    return otherFields;
  }

  /** The rows of InfluxDB fields that became part of an earlier row's reading. */
  public long joined() {
    return joined;
  }

  /** The lines of text, units or totals that were passed over. */
  public long notes() {
    return notes;
  }

  /** The first few invalid rows with their causes, then all other warnings. */
  public List<String> warnings() {
    List<String> lines = new ArrayList<>();
    examples.forEach(example -> lines.add("skipped " + example));
    long more = invalid + invalidMetadata - examples.size();
    if (more > 0) {
      lines.add("skipped " + counted(more, "more invalid row"));
    }
    lines.addAll(warnings);
    return lines;
  }

  /** As in "1 row" and "1,024 rows". */
  public static String counted(long count, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
  }

  /** Runs {@code action} on a row of the readings, and takes the fault that it may find. */
  void attempt(InputRow row, Consumer<InputRow> action) {
    try {
      row.requireWhole();
      action.accept(row);
    } catch (InvalidRowException fault) {
      addInvalid(row.header().file().name(), row.line(), fault);
    }
  }

  void addInvalid(String file, long line, InvalidRowException fault) {
    noteFault(file, line, fault);
    invalid++;
  }

  void addInvalidMetadata(String file, long line, InvalidRowException fault) {
    noteFault(file, line, fault);
    invalidMetadata++;
  }

  void addDuplicate() {
    duplicates++;
  }

  void addJoined() {
    joined++;
  }

  void addOtherField() {
    otherFields++;
  }

  void warn(String message) {
    if (warnings.add(message)) {
      listener.accept(message);
    }
  }

  /** Warns of some lines, if there are any, by describing the first. */
  void warn(String file, LineCounts.Count count, String message, String advice) {
    if (count.lines() > 0) {
      String more =
          count.lines() == 1 ? "" : " (and " + counted(count.lines() - 1, "more line") + ")";
      warn(file + ":" + count.first() + ": " + message + more + advice);
    }
  }

  void addNotes(String file, LineCounts.Count lines) {
    notes += lines.lines();
    warn(file, lines, "ignored as a title, comment, footer or row of units", "");
  }

  /** With file and line. */
  Optional<String> firstFault() {
    return examples.stream().findFirst();
  }

  private void noteFault(String file, long line, InvalidRowException fault) {
    if (!skip) {
      throw new InvalidInputException(
          file,
          line,
          fault.reason() + (fault.hasAdvice() ? "" : " (--skip-invalid skips such rows)"));
    }
    if (examples.size() < EXAMPLES) {
      String example = file + ":" + line + ": " + fault.reason();
      examples.add(example);
      listener.accept("skipped " + example);
    }
  }
}
