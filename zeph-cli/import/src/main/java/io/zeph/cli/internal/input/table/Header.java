package io.zeph.cli.internal.input.table;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.text.Suggestions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The names of a CSV table's columns, or of a JSON object's fields. */
public final class Header {
  /** Stands for the separator of JSON objects. */
  static final char JSON = '{';

  private static final String TOO_WIDE =
      "has a column for each time, but it needs one row for each reading, with the time in one"
          + " column and the value in another";
  private static final int MAX_LISTED = 20;
  private static final int HOURS = 24;
  private static final Pattern NUMBERED =
      Pattern.compile("(?i)(?:h|hour|he|period)?[ _]?(\\d\\d?)");
  private static final Pattern TIME = Pattern.compile("\\d[:h]\\d\\d|\\d[-/.]\\d\\d?[-/.]\\d");

  private final InputFile file;
  private final long line;
  private final char separator;
  private final List<String> names;
  private final Map<String, List<Integer>> columns = new HashMap<>();

  Header(InputFile file, long line, char separator, List<String> names) {
    this.file = file;
    this.line = line;
    this.separator = separator;
    this.names = List.copyOf(names);
    for (int i = 0; i < names.size(); i++) {
      columns.computeIfAbsent(key(names.get(i)), unused -> new ArrayList<>(1)).add(i);
    }
    columns.remove("");
  }

  public InputFile file() {
    return file;
  }

  public long line() {
    return line;
  }

  public char separator() {
    return separator;
  }

  public boolean isJson() {
    return separator == JSON;
  }

  /** In the file's order. A column without a name has an empty one. */
  public List<String> names() {
    return names;
  }

  public boolean has(String name) {
    return columns.containsKey(key(name));
  }

  /** Whether a JSON field of this name holds fields of its own. */
  public boolean hasObject(String name) {
    String path = key(name) + ".";
    return isJson() && columns.keySet().stream().anyMatch(key -> key.startsWith(path));
  }

  /** The column with this name, in any letter case if none has it exactly. */
  public OptionalInt column(String name) {
    List<Integer> alike = columns.getOrDefault(key(name), List.of());
    if (alike.size() <= 1) {
      return alike.isEmpty() ? OptionalInt.empty() : OptionalInt.of(alike.get(0));
    }
    String wanted = CellText.tidy(name);
    List<Integer> exact = alike.stream().filter(i -> names.get(i).equals(wanted)).toList();
    if (exact.size() != 1) {
      throw new InvalidInputException(
          file.name(), line, "more than one column is named " + Suggestions.quote(name));
    }
    return OptionalInt.of(exact.get(0));
  }

  /** The names that end in this unit in brackets, as {@code Consumption (kWh)} does in kwh. */
  public List<String> namesWithUnit(String unit) {
    List<String> endings = List.of("(" + key(unit) + ")", "[" + key(unit) + "]");
    return names.stream().filter(name -> endings.stream().anyMatch(key(name)::endsWith)).toList();
  }

  /** The names of this header and then those that only the other has. */
  public Header union(Header other) {
    List<String> more = other.names.stream().filter(name -> !name.isEmpty() && !has(name)).toList();
    return more.isEmpty()
        ? this
        : new Header(file, line, separator, Stream.concat(names.stream(), more.stream()).toList());
  }

  /**
   * Says that a column is missing, and why that may be.
   *
   * @param need follows the name, as in ", which the query reads"
   * @param advice a sentence to end with, or nothing
   */
  public InvalidInputException lacks(String name, String need, String advice) {
    requireDecoded();
    String lack = "no " + (isJson() ? "field" : "column") + " is named " + Suggestions.quote(name);
    return new InvalidInputException(
        file.name(),
        line,
        hasTimesAsColumns()
            ? lack + ". This table " + TOO_WIDE + "."
            : lack + need + "." + hint(name) + (advice.isEmpty() ? "" : " " + advice));
  }

  /** Throws if the columns are named after times. */
  public void requireOneRowPerReading() {
    if (hasTimesAsColumns()) {
      throw new InvalidInputException(file.name(), line, "this table " + TOO_WIDE);
    }
  }

  /** Whether both would find the same column. */
  public static boolean isSameName(String one, String other) {
    return key(one).equals(key(other));
  }

  /** Call this when a column is missing: the cause may be a name in another encoding. */
  public void requireDecoded() {
    if (names.stream().anyMatch(CellText::isGarbled)) {
      throw new InvalidInputException(file.name(), line, file.wrongEncoding());
    }
  }

  /** The names that cannot be readings. */
  List<String> titles() {
    return names.stream().filter(name -> !name.isEmpty() && !CellText.isData(name)).toList();
  }

  int countOf(Collection<String> wanted) {
    return (int) wanted.stream().filter(this::has).count();
  }

  /** Whether it is likelier a wide table's header than a row with a start and an end. */
  boolean hasTimesAsColumns() {
    long times = names.stream().filter(name -> TIME.matcher(name).find()).count();
    long data = names.stream().filter(CellText::isData).count();
    return (times >= 2 && times == data && !CellText.isData(names.get(0))) || countsThroughADay();
  }

  /** Whether it has the columns 1, 2, 3 and so on, or H01, H02, H03, for the hours of a day. */
  private boolean countsThroughADay() {
    int next = 1;
    for (String name : names) {
      Matcher numbered = NUMBERED.matcher(name);
      next += numbered.matches() && Integer.parseInt(numbered.group(1)) == next ? 1 : 0;
    }
    return next >= HOURS;
  }

  private String hint(String name) {
    List<String> titles = titles();
    String hint = Suggestions.didYouMean(name, titles);
    // Unless the row is known to be a header, its cells could be readings.
    return !hint.isEmpty() || titles.isEmpty() || names.stream().anyMatch(CellText::isData)
        ? hint
        : titles.stream()
            .limit(MAX_LISTED)
            .map(Suggestions::quote)
            .collect(
                Collectors.joining(", ", isJson() ? " The fields are " : " The header has ", "."));
  }

  /** NumPy and others write the header as a comment. */
  private static String key(String name) {
    String tidy = CellText.tidy(name);
    return (tidy.startsWith("#") ? CellText.tidy(tidy.substring(1)) : tidy)
        .toLowerCase(Locale.ROOT);
  }
}
