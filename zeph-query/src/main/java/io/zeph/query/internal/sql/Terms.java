package io.zeph.query.internal.sql;

import io.zeph.query.internal.sql.grammar.ZephSqlParser.FieldContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.PrimaryContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.TermContext;
import java.util.Optional;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.ParseTree;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.antlr.v4.runtime.tree.Trees;

/** Looks into the parse tree of an expression. */
final class Terms {
  private Terms() {}

  /** The name or call that is all of an expression, without even an index. */
  static Optional<TermContext> sole(ParserRuleContext expression) {
    return primary(expression).map(PrimaryContext::term).filter(term -> term.index == null);
  }

  static Optional<FieldContext> soleName(ParserRuleContext expression) {
    return sole(expression).filter(term -> term.call() == null).map(TermContext::field);
  }

  /** The number or text that is all of an expression. */
  static Optional<Token> soleLiteral(ParserRuleContext expression, int type) {
    return primary(expression)
        .map(primary -> primary.start)
        .filter(token -> token.getType() == type);
  }

  /** An expression as it was typed. Line breaks and comments inside it become one space. */
  static String typed(ParserRuleContext expression) {
    StringBuilder text = new StringBuilder();
    Token previous = null;
    for (ParseTree node : Trees.getDescendants(expression)) {
      if (node instanceof TerminalNode terminal) {
        Token token = terminal.getSymbol();
        boolean apart = previous != null && previous.getStopIndex() + 1 < token.getStartIndex();
        text.append(apart ? " " : "").append(token.getText());
        previous = token;
      }
    }
    return text.toString();
  }

  private static Optional<PrimaryContext> primary(ParserRuleContext expression) {
    ParseTree node = expression;
    while (!(node instanceof PrimaryContext) && node.getChildCount() == 1) {
      node = node.getChild(0);
    }
    return node instanceof PrimaryContext primary ? Optional.of(primary) : Optional.empty();
  }
}
