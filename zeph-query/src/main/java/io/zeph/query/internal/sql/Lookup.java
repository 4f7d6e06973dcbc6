package io.zeph.query.internal.sql;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.text.Suggestions;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.antlr.v4.runtime.ParserRuleContext;

/** Finds things by name. Letter case counts only where it tells two names apart. */
final class Lookup {
  private Lookup() {}

  static <T> Optional<T> find(ParserRuleContext name, List<T> known, Function<T, String> nameOf) {
    String typed = SqlLiterals.text(name);
    List<T> matches =
        known.stream().filter(each -> nameOf.apply(each).equalsIgnoreCase(typed)).toList();
    if (matches.size() <= 1) {
      return matches.stream().findFirst();
    }
    for (T match : matches) {
      if (nameOf.apply(match).equals(typed)) {
        return Optional.of(match);
      }
    }
    String choices = Errors.anyOf(matches.stream().map(nameOf).toList());
    throw Errors.at(name, Suggestions.quote(typed) + " is ambiguous; write " + choices);
  }

  static <T> T require(
      ParserRuleContext name, String kind, List<T> known, Function<T, String> nameOf) {
    return find(name, known, nameOf)
        .orElseThrow(() -> unknown(name, kind, known.stream().map(nameOf).toList()));
  }

  static InvalidInputException unknown(ParserRuleContext name, String kind, List<String> known) {
    String unknown = Suggestions.unknown(kind, SqlLiterals.text(name), known);
    return Errors.at(name, known.isEmpty() ? unknown + " There are none." : unknown);
  }
}
