package io.zeph.query.internal.sql;

import io.zeph.query.internal.sql.grammar.ZephSqlParser.LikeContext;
import io.zeph.shared.internal.text.Like;
import org.antlr.v4.runtime.Token;

/** Reads the LIKE patterns of one query, and bounds what they cost. */
final class Patterns {
  private int characters;

  /** The pattern as {@link Like} takes it. As in ksqlDB, nothing escapes unless ESCAPE says so. */
  String of(LikeContext like) {
    int escape = like.escape == null ? -1 : escapeOf(like.escape);
    StringBuilder pattern = new StringBuilder();
    boolean escaped = false;
    for (int character : SqlLiterals.text(like.pattern).codePoints().toArray()) {
      if (character == escape && !escaped) {
        escaped = true;
        continue;
      }
      if (escaped || character == Like.ESCAPE) {
        pattern.append(Like.ESCAPE);
      }
      pattern.appendCodePoint(character);
      escaped = false;
    }
    if (escaped) {
      throw Errors.at(
          like.pattern, "the pattern ends with its escape character; write that twice to match it");
    }
    characters += Math.max(1, pattern.length());
    if (characters > Like.MAX_CHARACTERS) {
      throw Errors.at(
          like.pattern,
          "a query's patterns have at most %s characters together; list whole values with IN (...)"
              .formatted(Like.MAX_CHARACTERS));
    }
    return pattern.toString();
  }

  private static int escapeOf(Token token) {
    int[] escape = SqlLiterals.text(token).codePoints().toArray();
    if (escape.length != 1) {
      throw Errors.at(token, "ESCAPE takes one character, as in ESCAPE '!'");
    }
    return escape[0];
  }
}
