package io.zeph.cli.internal.input.value;

import io.zeph.cli.internal.input.table.CellText;
import io.zeph.shared.internal.text.Literals;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The texts that stand for no value, in any letter case. An empty cell always does. */
public final class MissingValues {
  private static final Set<String> IN_ENUMS = Set.of("na", "n/a", "null");
  private static final Set<String> IN_NUMBERS =
      Set.of(
          "na", "n/a", "null", "?", "--", "nan", "#n/a", "\\n", "none", "unknown", "unavailable");

  private final Set<String> given;
  private final List<BigDecimal> givenNumbers;

  /** If any markers are given, they replace the default ones, in every column. */
  public MissingValues(List<String> markers) {
    given =
        markers.stream().map(CellText::tidy).map(MissingValues::fold).collect(Collectors.toSet());
    givenNumbers = given.stream().flatMap(marker -> number(marker).stream()).toList();
  }

  /** Without {@code --missing}, NA can be Namibia. */
  public boolean inText(String cell) {
    return cell.isEmpty() || (!given.isEmpty() && given.contains(fold(cell)));
  }

  public boolean inEnum(String cell, List<String> symbols) {
    return inText(cell)
        || (given.isEmpty() && IN_ENUMS.contains(fold(cell)) && Literals.symbol(cell, symbols) < 0);
  }

  /** For a column of numbers, booleans or times. The marker -9999 also stands for -9999.0. */
  public boolean inNumbers(String cell) {
    if (given.isEmpty()) {
      return cell.isEmpty() || IN_NUMBERS.contains(fold(cell));
    }
    return inText(cell)
        || (!givenNumbers.isEmpty() && number(cell).filter(givenNumbers::contains).isPresent());
  }

  private static Optional<BigDecimal> number(String text) {
    return Literals.number(text.replace(',', '.')).map(BigDecimal::stripTrailingZeros);
  }

  private static String fold(String text) {
    return text.toLowerCase(Locale.ROOT);
  }
}
