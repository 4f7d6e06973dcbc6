package io.zeph.query.internal.sql;

import io.zeph.query.internal.sql.grammar.ZephSqlLexer;
import io.zeph.query.internal.sql.grammar.ZephSqlParser;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.FilterContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.ScriptContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.TestContext;
import io.zeph.shared.internal.text.Suggestions;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.antlr.v4.runtime.BaseErrorListener;
import org.antlr.v4.runtime.Parser;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Recognizer;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.TokenStream;
import org.antlr.v4.runtime.misc.IntervalSet;
import org.jspecify.annotations.Nullable;

/** Stops the parser at its first error, and words that error for an analyst. */
final class SyntaxErrors extends BaseErrorListener {
  private static final List<String> CLAUSES =
      List.of("FROM", "WINDOW", "WHERE", "GROUP", "HAVING", "WITH", "EMIT", "FILTER", "BETWEEN");

  /** What can go on with an expression. A number can, by its sign. */
  private static final Set<Integer> OPERATORS =
      Set.of(
          ZephSqlLexer.PLUS,
          ZephSqlLexer.MINUS,
          ZephSqlLexer.STAR,
          ZephSqlLexer.SLASH,
          ZephSqlLexer.PERCENT,
          ZephSqlLexer.NUMBER);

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
    refuseOtherDialect(parser.getTokenStream(), before, found);
    if (parser.getContext() instanceof FilterContext) {
      throw Errors.at(found, "write FILTER (WHERE name), with a predicate's name from the schema");
    }
    if (parser.getContext() instanceof TestContext
        && OPERATORS.contains(found.getType())
        && found.getType() != ZephSqlLexer.NUMBER) {
      throw Errors.at(found, "WHERE compares metadata with values; compute in HAVING");
    }
    if (parser.getContext() instanceof ScriptContext && found.getTokenIndex() > 0) {
      refuseMisspeltClause(found);
      // After the select list, a misspelt keyword reads as an alias.
      refuseMisspeltClause(before);
    }
    IntervalSet expected = cause == null ? parser.getExpectedTokens() : cause.getExpectedTokens();
    throw Errors.at(found, describe(found, expected));
  }

  private static void refuseOtherDialect(TokenStream tokens, Token before, Token found) {
    // A function that does not exist is the cause, whatever is then done with it.
    for (int i = found.getTokenIndex();
        i > 0 && tokens.get(i - 1).getType() != ZephSqlLexer.SEMICOLON;
        i--) {
      if (tokens.get(i).getType() == ZephSqlLexer.OPEN) {
        refuse(tokens.get(i - 1), OtherDialects.function(tokens.get(i - 1).getText()));
      }
    }
    boolean joined =
        before.getType() == ZephSqlLexer.IDENTIFIER
            && before.getStopIndex() + 1 == found.getStartIndex();
    if (joined && found.getText().startsWith("-")) {
      throw Errors.at(found, "write a name with a hyphen in backquotes");
    }
    // DISTINCT or LIMIT reads as a name, so the parser stumbles only after it.
    if (before.getType() == ZephSqlLexer.IDENTIFIER && found.getType() != Token.EOF) {
      refuse(before, OtherDialects.syntax(before.getText()));
    }
    refuse(found, OtherDialects.syntax(found.getText()));
  }

  private static void refuse(Token token, Optional<String> advice) {
    if (advice.isPresent()) {
      throw Errors.at(token, advice.get());
    }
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
    if (expected.contains(ZephSqlParser.CASE)) {
      return List.of("a name", "a value", "a function");
    }
    boolean anyName = expected.contains(ZephSqlLexer.QUOTED) && expected.contains(ZephSqlLexer.SET);
    Set<String> words = new LinkedHashSet<>();
    for (int type : expected.toList()) {
      if (expected.contains(ZephSqlLexer.SLASH) && OPERATORS.contains(type)) {
        words.add("an operator");
      } else if (!anyName || !isKeyword(type) || type == ZephSqlLexer.NOT) {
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
              ? ZephSqlParser.VOCABULARY.getSymbolicName(type)
              : ZephSqlParser.VOCABULARY.getDisplayName(type);
    };
  }

  private static boolean isKeyword(int type) {
    String literal = ZephSqlParser.VOCABULARY.getLiteralName(type);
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
