package io.zeph.query.internal.sql;

import io.zeph.query.internal.sql.grammar.ZephSqlLexer;
import io.zeph.query.internal.sql.grammar.ZephSqlParser;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.IntervalSet;

/**
 * Marks the words of each CASE expression as keywords. Anywhere else they stay names, as stored
 * queries may have them.
 */
final class CaseWords {
  private static final Map<String, Integer> INNER =
      Map.of(
          "WHEN",
          ZephSqlParser.WHEN,
          "THEN",
          ZephSqlParser.THEN,
          "ELSE",
          ZephSqlParser.ELSE,
          "END",
          ZephSqlParser.END);

  private static final IntervalSet NAMES =
      ZephSqlParser._ATN.nextTokens(ZephSqlParser._ATN.ruleToStartState[ZephSqlParser.RULE_name]);

  private static final Set<Integer> BEFORE_A_NAME =
      Set.of(ZephSqlLexer.STREAM, ZephSqlLexer.TABLE, ZephSqlLexer.EXISTS);
  private static final Set<Integer> AFTER_A_NAME =
      Set.of(ZephSqlLexer.BUCKETS, ZephSqlLexer.HAVING, ZephSqlLexer.LIKE);
  private static final Set<Integer> OTHER_OPERANDS =
      Set.of(
          ZephSqlLexer.NUMBER,
          ZephSqlLexer.STRING,
          ZephSqlLexer.NULL,
          ZephSqlLexer.OPEN,
          ZephSqlLexer.PLUS,
          ZephSqlLexer.MINUS);
  private static final Set<Integer> AFTER_AN_ALIAS =
      Set.of(
          Token.EOF,
          ZephSqlLexer.SEMICOLON,
          ZephSqlLexer.COMMA,
          ZephSqlLexer.BETWEEN,
          ZephSqlLexer.FROM,
          ZephSqlLexer.WINDOW,
          ZephSqlLexer.WHERE,
          ZephSqlLexer.GROUP,
          ZephSqlLexer.HAVING,
          ZephSqlLexer.WITH,
          ZephSqlLexer.EMIT);

  private CaseWords() {}

  /** Takes all tokens of a text, with its end. */
  static void mark(List<Token> tokens) {
    int depth = 0;
    for (int i = 1; i < tokens.size(); i++) {
      CommonToken token = (CommonToken) tokens.get(i);
      boolean free =
          token.getType() == ZephSqlLexer.IDENTIFIER
              && tokens.get(i - 1).getType() != ZephSqlLexer.DOT;
      String word = free ? token.getText().toUpperCase(Locale.ROOT) : "";
      if (word.equals("CASE") && opensCase(tokens, i)) {
        token.setType(ZephSqlParser.CASE);
        if (++depth > Sql.MAX_NESTING) {
          throw Errors.at(token, "CASE is nested more than " + Sql.MAX_NESTING + " deep");
        }
      } else if (depth > 0 && INNER.containsKey(word)) {
        token.setType(INNER.get(word));
        depth -= word.equals("END") ? 1 : 0;
      }
    }
  }

  /** A name is never followed by an operand, unless that is its alias. */
  private static boolean opensCase(List<Token> tokens, int at) {
    int next = tokens.get(at + 1).getType();
    return !BEFORE_A_NAME.contains(tokens.get(at - 1).getType())
        && (NAMES.contains(next) || OTHER_OPERANDS.contains(next))
        && !AFTER_A_NAME.contains(next)
        && !AFTER_AN_ALIAS.contains(tokens.get(at + 2).getType());
  }
}
