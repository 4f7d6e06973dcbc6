package io.zeph.cli.internal.input;

import io.zeph.cli.internal.input.time.TimeOptions;
import io.zeph.cli.internal.input.value.ColumnNames;
import io.zeph.cli.internal.input.value.MissingValues;
import io.zeph.cli.internal.input.value.NumberColumn;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.text.Suggestions;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.Stack;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The options that say how to understand a file of readings. Commands mix them in. */
public final class InputOptions {
  /** What to do with a row that repeats another exactly. */
  enum Duplicates {
    KEEP,
    DROP
  }

  @Option(
      names = "--time-column",
      paramLabel = "NAME",
      description = "The column with each row's time. Twice: a date column, then a time column.")
  private List<String> timeColumns = new ArrayList<>();

  @Option(
      names = "--time-zone",
      paramLabel = "ZONE",
      description = "The zone of times that name none, such as Europe/London. Default: UTC.")
  private @Nullable String timeZone;

  @Option(
      names = "--time-format",
      paramLabel = "FORMAT",
      description =
          "Where the file does not settle it: day-first, month-first, interval, offset,"
              + " epoch-seconds, epoch-millis, epoch-nanos, dotnet-ticks, spreadsheet, or a pattern"
              + " such as 'dd/MM/yyyy HH:mm'.")
  private List<String> timeFormats = new ArrayList<>();

  @Option(
      names = "--time-marks",
      paramLabel = "start|end",
      description = "Whether a time marks the start of its interval, the default, or its end.")
  private TimeOptions.@Nullable Marks timeMarks;

  @Option(
      names = "--repeated-hour",
      paramLabel = "first|second",
      description =
          "When the clocks go back: which hour is meant, if the rows' order does not show.")
  private TimeOptions.@Nullable Occurrence repeatedHour;

  @Option(
      names = "--column",
      paramLabel = "ATTRIBUTE=HEADER",
      description = "Read an attribute from a column of another name. Repeatable.")
  private List<String> columns = new ArrayList<>();

  @Option(
      names = "--missing",
      paramLabel = "TEXT",
      parameterConsumer = AnyText.class,
      description = "A marker of a missing value, in place of the default ones. Repeatable.")
  private List<String> missing = new ArrayList<>();

  @Option(
      names = "--decimal-mark",
      paramLabel = "point|comma",
      description = "Settles numbers such as 1,234 and 1.234.")
  private NumberColumn.@Nullable Mark decimalMark;

  @Option(
      names = "--duplicates",
      paramLabel = "keep|drop",
      description = "For rows that repeat another exactly. Default: stop.")
  private @Nullable Duplicates duplicates;

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "Such as windows-1252. Default: UTF-8. A byte-order mark wins over both.")
  private @Nullable String encoding;

  @Option(
      names = "--skip-invalid",
      description = "Count and report invalid rows, and go on without them.")
  private boolean skipInvalid;

  /** The options that these arguments give. */
  public static InputOptions parse(String... arguments) {
    InputOptions options = new InputOptions();
    new CommandLine(options)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false)
        .parseArgs(arguments);
    return options;
  }

  /** The arguments that give these options again. */
  public List<String> arguments() {
    List<String> arguments = new ArrayList<>();
    timeColumns.forEach(each -> add(arguments, "--time-column", each));
    add(arguments, "--time-zone", timeZone);
    timeFormats.forEach(each -> add(arguments, "--time-format", each));
    add(arguments, "--time-marks", timeMarks);
    add(arguments, "--repeated-hour", repeatedHour);
    columns.forEach(each -> add(arguments, "--column", each));
    missing.forEach(each -> add(arguments, "--missing", each));
    add(arguments, "--decimal-mark", decimalMark);
    add(arguments, "--duplicates", duplicates);
    add(arguments, "--encoding", encoding);
    if (skipInvalid) {
      arguments.add("--skip-invalid");
    }
    return arguments;
  }

  /** None, a time column, or a date column and a time column. */
  public List<String> timeColumns() {
    if (timeColumns.size() > 2) {
      throw new InvalidInputException(
          "--time-column goes at most twice: for a date column, then a time column");
    }
    return List.copyOf(timeColumns);
  }

  /** Whether an option was given that means nothing without a time column. */
  public boolean needsTimeColumn() {
    return !timeFormats.isEmpty()
        || timeMarks != null
        || repeatedHour != null
        || duplicates != null;
  }

  public TimeOptions times() {
    return new TimeOptions(zone(), List.copyOf(timeFormats), timeMarks, repeatedHour);
  }

  public MissingValues missing() {
    return new MissingValues(missing);
  }

  /** A new one for each file. */
  public NumberColumn.Convention numberConvention() {
    return new NumberColumn.Convention(decimalMark);
  }

  public Charset encoding() {
    try {
      return encoding == null ? StandardCharsets.UTF_8 : Charset.forName(encoding);
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException(
          "--encoding "
              + Suggestions.quote(String.valueOf(encoding))
              + " is not an encoding like windows-1252, ISO-8859-15 or UTF-16LE");
    }
  }

  /** The headers that --column names, by attribute. They are checked against a schema later. */
  public Map<String, String> renamedColumns() {
    Map<String, String> headers = new LinkedHashMap<>();
    columns.stream()
        .map(ColumnNames::sides)
        .forEach(sides -> headers.put(sides.get(0), sides.get(1)));
    return headers;
  }

  ColumnNames columnNames(Schema schema) {
    return new ColumnNames(columns, schema);
  }

  @Nullable Duplicates duplicates() {
    return duplicates;
  }

  boolean hasZone() {
    return timeZone != null;
  }

  boolean skipInvalid() {
    return skipInvalid;
  }

  private ZoneId zone() {
    String name = Objects.requireNonNullElse(timeZone, "UTC");
    Set<String> zones = ZoneId.getAvailableZoneIds();
    try {
      return ZoneId.of(zones.stream().filter(name::equalsIgnoreCase).findAny().orElse(name));
    } catch (DateTimeException e) {
      throw new InvalidInputException(
          "--time-zone "
              + Suggestions.quote(name)
              + " is not a zone like Europe/London or +05:30."
              + Suggestions.didYouMean(name, zones));
    }
  }

  private static void add(List<String> arguments, String option, @Nullable Object value) {
    if (value != null) {
      arguments.add(option);
      arguments.add(
          value instanceof Enum<?> word ? word.name().toLowerCase(Locale.ROOT) : value.toString());
    }
  }

  /** Takes even {@code --}, which is a common marker but would otherwise end the options. */
  private static final class AnyText implements CommandLine.IParameterConsumer {
    @Override
    public void consumeParameters(
        Stack<String> arguments,
        CommandLine.Model.ArgSpec option,
        CommandLine.Model.CommandSpec command) {
      if (arguments.isEmpty()) {
        throw new CommandLine.ParameterException(command.commandLine(), "--missing needs a text");
      }
      List<String> markers = option.getValue();
      markers.add(arguments.pop());
    }
  }
}
