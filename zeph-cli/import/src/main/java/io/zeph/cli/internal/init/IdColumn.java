package io.zeph.cli.internal.init;

import io.zeph.cli.internal.input.table.InputTable;
import io.zeph.shared.internal.text.Literals;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the column that says whose reading a row is. */
final class IdColumn {
  private static final String CODE =
      "id|lclid|uuid|guid|serial|ean|mpan|mprn|nmi|prm|pdl|cups|mac|imei|\\p{L}*nummer";
  private static final String THING =
      "meter|device|sensor|home|house|household|building|site|station|host|node|vehicle|machine"
          + "|owner|user|customer|client|account|patient|person|subject|participant|topic";
  private static final String NUMBERED = "( (id|no|nr|number|name|code|key))?";
  private static final Pattern CODE_NAME =
      Pattern.compile(
          "id .*|(.* )?((%s)%s|(%s) ?(id|no|nr|number|code|key))".formatted(CODE, NUMBERED, THING));
  private static final Pattern THING_NAME = Pattern.compile("(.* )?(" + THING + ")( name)?|name");
  private static final Pattern ROW_NAME =
      Pattern.compile("(entry|row|record|reading|event|message) ?id");
  private static final Pattern QUANTITY_NAME =
      Pattern.compile("type|metric|measure(ment)?|parameter|variable|quantity|units?");
  private static final Pattern FRACTION = Pattern.compile("[-+]?\\d*[.,]\\d+");

  private static final int FIRST_ROWS = 2000;
  private static final int FIRST_TIMES = 20;
  private static final int FEW_ROWS = 20;

  private final Sample sample = new Sample();
  private final List<String> times;

  /** Takes the first rows, and every later row of the first times, however the file is sorted. */
  IdColumn(InputTable table, List<String> times) {
    this.times = times;
    Set<List<String>> firstTimes = new HashSet<>();
    table.forEach(
        row -> {
          List<String> time = Sample.cells(row, times);
          if (firstTimes.size() < FIRST_TIMES) {
            firstTimes.add(time);
          }
          if (row.fault() == null
              && (sample.rows().size() < FIRST_ROWS || firstTimes.contains(time))) {
            sample.add(row);
          }
        });
  }

  /** Whether a column's numbers are labels, not amounts. */
  static boolean isCode(String header) {
    return matches(CODE_NAME, header);
  }

  /** Whether a column says what each row measures, such as steps or a pulse. */
  static boolean namesQuantity(String header) {
    return matches(QUANTITY_NAME, header);
  }

  /** A column with an id's name, or else text that tells apart the rows of one time. */
  Optional<String> among(List<String> headers) {
    long shared = repeatsWith();
    List<String> possible = headers.stream().filter(header -> couldBeId(header, shared)).toList();
    return possible.stream()
        .filter(
            header ->
                isCode(header)
                    || (matches(THING_NAME, header)
                        && (!isNumeric(header) || hasFewValues(header))))
        .min(Comparator.comparing(this::repeatsWith))
        .or(
            () ->
                possible.stream()
                    .filter(header -> !isNumeric(header) && 10 * repeatsWith(header) < shared)
                    .min(Comparator.comparing(this::repeatsWith)));
  }

  /** Whether many rows share their stream and time, and this column is what they differ in. */
  boolean separates(String header, Optional<String> id) {
    long shared = repeatsWith(id.stream().toArray(String[]::new));
    return 4 * shared >= sample.rows().size()
        && 10 * repeatsWith(Stream.concat(id.stream(), Stream.of(header)).toArray(String[]::new))
            < shared;
  }

  private boolean couldBeId(String header, long sharedTimes) {
    List<String> cells = sample.cells(header);
    int rows = sample.rows().size();
    boolean numbersRows =
        rows >= FEW_ROWS && sample.repeats(List.of(header)) == 0 && 2 * sharedTimes < rows;
    return 2 * cells.size() > rows
        && !numbersRows
        && !matches(ROW_NAME, header)
        && !namesQuantity(header)
        && (isCode(header) || cells.stream().noneMatch(FRACTION.asMatchPredicate()));
  }

  /** A column of watts can be called home, too. */
  private boolean hasFewValues(String header) {
    return repeatsWith(header) < repeatsWith()
        || 4 * sample.repeats(List.of(header)) >= 3L * sample.rows().size();
  }

  private boolean isNumeric(String header) {
    return sample.cells(header).stream().anyMatch(cell -> Literals.number(cell).isPresent());
  }

  private long repeatsWith(String... headers) {
    return sample.repeats(Stream.concat(times.stream(), Stream.of(headers)).toList());
  }

  private static boolean matches(Pattern name, String header) {
    return name.matcher(String.join(" ", AttributeNames.words(header))).matches();
  }
}
