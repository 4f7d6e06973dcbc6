package io.zeph.query.internal.sql;

import io.zeph.query.internal.sql.grammar.ZephSqlLexer;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.FilterContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.ScriptContext;
import io.zeph.shared.internal.text.Suggestions;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.antlr.v4.runtime.BaseErrorListener;
import org.antlr.v4.runtime.Parser;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Recognizer;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.IntervalSet;
import org.jspecify.annotations.Nullable;

/** Stops the parser at its first error, and words that error for an analyst. */
final class SyntaxErrors extends BaseErrorListener {
  private static final String ONLY_TUMBLING =
      "only TUMBLING windows exist, because overlapping windows would reveal their differences";

  private static final List<String> CLAUSES =
      List.of("FROM", "WINDOW", "WHERE", "GROUP", "WITH", "EMIT", "FILTER", "BETWEEN");

  /** What other dialects have, and what to do without it. */
  private static final Map<String, String> ADVICE =
      Map.ofEntries(
          Map.entry("HOPPING", ONLY_TUMBLING),
          Map.entry("SESSION", ONLY_TUMBLING),
          Map.entry("HAVING", "there is no HAVING; filter the rows where they are read"),
          Map.entry("ORDER", "there is no ORDER BY; sort the rows where they are read"),
          Map.entry("LIMIT", "there is no LIMIT; end a query with WITH (END_TIME = '...')"),
          Map.entry("JOIN", "there is no JOIN; a query reads one schema"),
          Map.entry("DISTINCT", "there is no DISTINCT; HISTOGRAM shows which values occur"),
          Map.entry("LIKE", "there is no LIKE; list the values with IN (...)"),
          Map.entry("DROP", "there is no DROP; stop a query with TERMINATE"),
          Map.entry(".", "names have no prefix; write a name with a dot in backquotes"),
          Map.entry("-", "there is no arithmetic; write a name with a hyphen in backquotes"));

  @Override
  public void syntaxError(
      Recognizer<?, ?> recognizer,
      Object symbol,
      int line,
      int column,
      String message,
      @Nullable RecognitionException cause) {
    Parser parser = (Parser) recognizer;
    Token found = (Token) symbol;
    Token before = parser.getTokenStream().get(Math.max(0, found.getTokenIndex() - 1));
    // DISTINCT reads as a name, so the parser stumbles only after it.
    Token foreign = before.getText().equalsIgnoreCase("DISTINCT") ? before : found;
    String advice = ADVICE.get(foreign.getText().toUpperCase(Locale.ROOT));
    if (advice != null) {
      throw Errors.at(foreign, advice);
    }
    if (parser.getContext() instanceof FilterContext) {
      throw Errors.at(found, "write FILTER (WHERE name), with a predicate's name from the schema");
    }
    if (parser.getContext() instanceof ScriptContext && found.getTokenIndex() > 0) {
      refuseMisspeltClause(found);
      // After the select list, a misspelt keyword reads as an alias.
      refuseMisspeltClause(before);
    }
    IntervalSet expected = cause == null ? parser.getExpectedTokens() : cause.getExpectedTokens();
    throw Errors.at(found, describe(found, expected));
  }

  /** The parser ends a query at any word that it does not know, and then expects only a ';'. */
  private static void refuseMisspeltClause(Token token) {
    String near = Suggestions.didYouMean(token.getText(), CLAUSES);
    if (token.getType() == ZephSqlLexer.IDENTIFIER && !near.isEmpty()) {
      throw Errors.at(token, "unexpected " + Suggestions.quote(token.getText()) + "." + near);
    }
  }

  private static String describe(Token found, IntervalSet expected) {
    String text = found.getText();
    return switch (found.getType()) {
      case ZephSqlLexer.OPEN_COMMENT -> "this comment is never closed with */";
      case ZephSqlLexer.OPEN_QUOTE -> "this quote is not closed on its line";
      case ZephSqlLexer.UNEXPECTED -> "unexpected character " + character(text.codePointAt(0));
      case Token.EOF -> "the text ends too early; expected " + Errors.anyOf(words(expected));
      default -> "unexpected " + Suggestions.quote(text) + advice(found, expected);
    };
  }

  private static String advice(Token found, IntervalSet expected) {
    List<String> words = words(expected);
    if (found.getType() == ZephSqlLexer.IDENTIFIER) {
      return Errors.suggest(found.getText(), words);
    }
    String advice = "; expected " + Errors.anyOf(words);
    if (found.getType() == ZephSqlLexer.NULL && expected.contains(ZephSqlLexer.STRING)) {
      return advice + " (test for a missing value with IS NULL)";
    }
    boolean reserved = isKeyword(found.getType()) && expected.contains(ZephSqlLexer.QUOTED);
    return reserved ? advice + " (a name that is a keyword needs backquotes)" : advice;
  }

  private static List<String> words(IntervalSet expected) {
    boolean anyName = expected.contains(ZephSqlLexer.WIDTH) && expected.contains(ZephSqlLexer.SIZE);
    Set<String> words = new LinkedHashSet<>();
    for (int type : expected.toList()) {
      if (!anyName || !isKeyword(type) || type == ZephSqlLexer.NOT) {
        words.add(word(type, expected));
      }
    }
    return List.copyOf(words);
  }

  private static String word(int type, IntervalSet expected) {
    return switch (type) {
      case Token.EOF -> "';'";
      case ZephSqlLexer.IDENTIFIER -> expected.size() == 1 ? "a unit such as HOURS" : "a name";
      case ZephSqlLexer.QUOTED -> "a name";
      case ZephSqlLexer.NUMBER -> "a number";
      case ZephSqlLexer.STRING -> "a text in quotes";
      default ->
          isKeyword(type)
              ? ZephSqlLexer.VOCABULARY.getSymbolicName(type)
              : ZephSqlLexer.VOCABULARY.getDisplayName(type);
    };
  }

  private static boolean isKeyword(int type) {
    String literal = ZephSqlLexer.VOCABULARY.getLiteralName(type);
    return literal != null && Character.isLetter(literal.charAt(1));
  }

  private static String character(int codePoint) {
    if (codePoint > ' ' && codePoint <= '~') {
      return Suggestions.quote(Character.toString(codePoint));
    }
    String name = Objects.requireNonNullElse(Character.getName(codePoint), "unassigned");
    return String.format(Locale.ROOT, "U+%04X (%s)", codePoint, name);
  }
}
