package io.zeph.cli.internal.init;

import io.zeph.cli.internal.init.ProposedAttribute.Kind;
import io.zeph.cli.internal.input.table.InputRow;
import io.zeph.cli.internal.input.table.InvalidRowException;
import io.zeph.cli.internal.input.value.MissingValues;
import io.zeph.cli.internal.input.value.NumberColumn;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.text.Literals;
import io.zeph.shared.internal.text.Names;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What one column holds. Its memory grows only with the owners, and only while it may be metadata.
 */
final class ColumnProfile {
  private static final Pattern LEADING_ZERO = Pattern.compile("0\\d+");
  private static final Pattern WITH_UNIT =
      Pattern.compile(
          "[-+]?[\\p{Sc}<>~]\\h?[-+]?\\d.*|[-+]?\\d[\\d.,]*\\h?[\\p{L}\\p{Sc}%°]\\D{0,8}");

  /** As in 71.5, 120/80, 0:30:10 and [1, 2]. */
  private static final Pattern MEASURED = Pattern.compile("[^\\p{L}\\d]*\\d");

  private static final int MAX_SYMBOLS = 20;
  private static final int MAX_GROUPS = 250;
  private static final int MAX_TEXT_LENGTH = 256;
  private static final int OWNERS_FOLLOWED = 100;
  private static final int STEPS_OF_A_COUNTER = 10;

  /** Below this, a text for each owner can still be a handful of groups. */
  private static final int FEW = 5;

  private final String header;
  private final boolean code;
  private final MissingValues missing;
  private final NumberColumn spelling;
  private final NumberRange range = new NumberRange();

  /** Each text maps to itself, so that owners share one copy. */
  private final NavigableMap<String, String> texts = new TreeMap<>();

  private final Map<String, String> textOfOwner = new HashMap<>();
  private final Map<String, BigDecimal> lastNumbers = new HashMap<>();
  private long cells;
  private long values;
  private long numbers;
  private long truths;
  private long padded;
  private long withUnit;
  private long rises;
  private long falls;

  private boolean varies;
  private boolean manyTexts;
  private @Nullable InvalidInputException ambiguity;

  /** {@code field} is true for an InfluxDB field, which is never metadata. */
  ColumnProfile(
      String header, boolean field, MissingValues missing, NumberColumn.Convention convention) {
    this.varies = field;
    this.header = header;
    this.code = IdColumn.isCode(header);
    this.missing = missing;
    this.spelling = new NumberColumn(Quoting.comment(header), /* integer= */ false, convention);
  }

  /** The first pass, which shows how the column writes its numbers. */
  void observe(InputRow row, String cell) {
    if (!missing.inNumbers(cell)) {
      spelling.observe(cell, row.header().separator());
    }
  }

  /** The second pass. */
  void add(InputRow row, String owner, String cell) {
    addText(owner, missing.inText(cell) ? "" : cell);
    if (missing.inNumbers(cell)) {
      return;
    }
    values++;
    try {
      Optional<BigDecimal> number =
          Literals.number(spelling.normalize(cell, row.header().separator()));
      number.ifPresent(value -> addNumber(owner, value));
      truths += number.isEmpty() && Literals.truth(cell).isPresent() ? 1 : 0;
      withUnit += number.isEmpty() && WITH_UNIT.matcher(cell).matches() ? 1 : 0;
      padded += LEADING_ZERO.matcher(cell).matches() ? 1 : 0;
    } catch (InvalidRowException e) {
      numbers++;
      if (ambiguity == null) {
        ambiguity = new InvalidInputException(row.header().file().name(), row.line(), e.reason());
      }
    }
  }

  /** Why the column gets no attribute, if it gets none. */
  Optional<String> obstacle(int owners, long rows) {
    if (values == 0) {
      return Optional.of("which has no values");
    }
    if (!isText()) {
      return Optional.of("whose numbers are too large to add up")
          .filter(unused -> isNumber() && range.isTooLarge());
    }
    // As symbols or metadata, these readings would be public.
    if (2 * withUnit > values) {
      return Optional.of("whose numbers need their unit taken off");
    }
    if (varies || manyTexts) {
      boolean repeats = texts.size() < FEW || 2L * texts.size() <= cells;
      if (manyTexts
          || !repeats
          || texts.size() > MAX_SYMBOLS
          || !texts.keySet().stream().allMatch(Names::isValid)) {
        return Optional.of("whose texts are too many or too long to publish");
      }
      return Optional.of("whose texts would publish readings")
          .filter(
              unused ->
                  !code
                      && texts.keySet().stream()
                          .anyMatch(text -> MEASURED.matcher(text).lookingAt()));
    }
    if (owners == 1) {
      return Optional.of("which is the same in every row");
    }
    if (rows < 2L * owners) {
      return Optional.of("which may be a reading, since owners have too few rows to tell");
    }
    return Optional.of("which would name each owner in public")
        .filter(unused -> owners >= FEW && texts.size() >= owners);
  }

  /** For a column without an {@link #obstacle}, in a file of so many rows. */
  ProposedAttribute attribute(String name, long rows) {
    if (isText()) {
      Kind kind = varies ? Kind.ENUM : Kind.METADATA;
      return new ProposedAttribute(
          name, header, kind, cells < rows, range, List.copyOf(texts.keySet()));
    }
    if (ambiguity != null) {
      throw ambiguity;
    }
    Kind number = isOneWay() && rises + falls >= STEPS_OF_A_COUNTER ? Kind.COUNTER : Kind.NUMBER;
    return new ProposedAttribute(
        name, header, isNumber() ? number : Kind.BOOLEAN, values < rows, range, List.of());
  }

  /** A few words among numbers are faults, which reading the file will name. */
  private boolean isNumber() {
    return numbers > 0
        && 2 * numbers >= values
        && truths < numbers
        && !code
        && 2 * padded <= numbers;
  }

  /** A counter falls in a file that has its newest rows first. */
  private boolean isOneWay() {
    return rises == 0 || falls == 0;
  }

  private boolean isText() {
    return !isNumber() && (truths == 0 || truths + numbers < values);
  }

  private void addText(String owner, String cell) {
    cells += cell.isEmpty() ? 0 : 1;
    manyTexts |= cell.length() > MAX_TEXT_LENGTH || texts.size() > MAX_GROUPS;
    String text = cell.isEmpty() || manyTexts ? "" : texts.computeIfAbsent(cell, same -> same);
    if (!varies && !manyTexts) {
      varies = !textOfOwner.computeIfAbsent(owner, unused -> text).equals(text);
    }
  }

  private void addNumber(String owner, BigDecimal value) {
    numbers++;
    range.add(value);
    if (isOneWay() && (lastNumbers.size() < OWNERS_FOLLOWED || lastNumbers.containsKey(owner))) {
      BigDecimal before = lastNumbers.put(owner, value);
      int change = before == null ? 0 : value.compareTo(before);
      rises += Math.max(0, change);
      falls += Math.max(0, -change);
    }
  }
}
