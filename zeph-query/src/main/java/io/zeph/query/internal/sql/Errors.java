package io.zeph.query.internal.sql;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.text.Suggestions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;

/** Errors that point into a query. */
final class Errors {
  private static final int MAX_LISTED = 12;

  private Errors() {}

  static InvalidInputException at(Token token, String message) {
    return new InvalidInputException(source(token), token.getLine(), column(token), message);
  }

  static InvalidInputException at(ParserRuleContext place, String message) {
    return at(place.start, message);
  }

  static String source(Token token) {
    return token.getInputStream().getSourceName();
  }

  static int column(Token token) {
    return token.getCharPositionInLine() + 1;
  }

  /** Ends a message with the nearest known name, or else with all of them. */
  static String suggest(String typed, Collection<String> known) {
    String near = Suggestions.didYouMean(typed, known);
    return near.isEmpty() ? "; expected " + anyOf(known) : "." + near;
  }

  static String anyOf(Collection<String> choices) {
    List<String> shown = new ArrayList<>(choices.stream().limit(MAX_LISTED).toList());
    String last =
        choices.size() > MAX_LISTED
            ? (choices.size() - MAX_LISTED) + " more"
            : shown.remove(shown.size() - 1);
    return shown.isEmpty() ? last : String.join(", ", shown) + " or " + last;
  }
}
