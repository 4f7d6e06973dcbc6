package io.zeph.cli.internal.input;

import io.zeph.cli.internal.input.table.CellText;
import io.zeph.shared.internal.text.Suggestions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** Notices ids that are unlikely to be owners of their own. They still count as such. */
final class IdSpellings {
  /** What spreadsheets and data frames add to a number, or take from it. */
  private static final Pattern PADDING = Pattern.compile("^0+(?=\\d+(\\.0)?$)|(?<=\\d)\\.0$");

  private IdSpellings() {}

  static List<String> warnings(List<Owner> owners) {
    List<String> warnings = new ArrayList<>();
    owners.stream()
        .map(Owner::id)
        .filter(CellText::isTotalLabel)
        .findFirst()
        .ifPresent(
            id ->
                warnings.add(
                    Suggestions.quote(id)
                        + " counts as an owner; remove its rows if they are totals"));
    Map<String, String> byPlainForm = new HashMap<>();
    for (Owner owner : owners) {
      String plain = PADDING.matcher(owner.id()).replaceAll("").toLowerCase(Locale.ROOT);
      String other = byPlainForm.putIfAbsent(plain, owner.id());
      if (other != null) {
        warnings.add(
            "%s and %s count as two owners; spell each id in one way if they are one"
                .formatted(Suggestions.quote(other), Suggestions.quote(owner.id())));
        break;
      }
    }
    return warnings;
  }
}
