package io.zeph.cli.internal.input;

import io.zeph.cli.internal.input.table.InvalidRowException;
import io.zeph.cli.internal.input.table.LineCounts;
import io.zeph.cli.internal.input.table.Row;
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
  private final List<String> examples = new ArrayList<>();
  private final Set<String> warnings = new LinkedHashSet<>();
  private long invalid;
  private long invalidMetadata;
  private long duplicates;
  private long otherFields;

  /** Unless {@code skip} is set, the first invalid row stops the run. */
  InputReport(boolean skip) {
    this.skip = skip;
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
  void attempt(Row row, Consumer<Row> action) {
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

  void addOtherField() {
    otherFields++;
  }

  void warn(String message) {
    warnings.add(message);
  }

  /** Warns of some lines, if there are any. {@code message} has a %s for their number. */
  void warn(String file, LineCounts.Count count, String noun, String message) {
    if (count.lines() > 0) {
      warn(
          file
              + ":"
              + count.first()
              + ": "
              + message.replace(
                  "%s",
                  counted(count.lines(), noun)
                      + (count.lines() > 1 ? ", of which this is the first" : "")));
    }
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
      examples.add(file + ":" + line + ": " + fault.reason());
    }
  }
}
