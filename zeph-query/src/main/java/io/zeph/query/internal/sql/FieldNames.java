package io.zeph.query.internal.sql;

import io.zeph.query.internal.sql.grammar.ZephSqlParser.FieldNamesContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.ItemContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.QueryContext;
import java.util.List;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.ParseTree;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.antlr.v4.runtime.tree.Trees;

/** Names the items of a select list: by CREATE STREAM's list, by alias, or else as typed. */
final class FieldNames {
  private FieldNames() {}

  static List<String> of(QueryContext query) {
    FieldNamesContext listed = query.fieldNames();
    if (listed == null) {
      return query.item().stream().map(FieldNames::of).toList();
    }
    if (query.item().stream().anyMatch(SelectList::isStar)) {
      throw Errors.at(listed, "a list of names does not go with *; select the attributes by name");
    }
    if (listed.name().size() != query.item().size()) {
      throw Errors.at(
          listed,
          "the list has %s names, but the query selects %s items"
              .formatted(listed.name().size(), query.item().size()));
    }
    return listed.name().stream().map(SqlLiterals::text).toList();
  }

  private static String of(ItemContext item) {
    if (item.alias() != null) {
      return SqlLiterals.text(item.alias());
    }
    if (item.call() == null) {
      return SqlLiterals.text(item);
    }
    StringBuilder name = new StringBuilder();
    Token previous = null;
    for (ParseTree node : Trees.getDescendants(item)) {
      if (node instanceof TerminalNode terminal) {
        Token token = terminal.getSymbol();
        // Line breaks and comments inside a call become one space.
        boolean apart = previous != null && previous.getStopIndex() + 1 < token.getStartIndex();
        name.append(apart ? " " : "").append(token.getText());
        previous = token;
      }
    }
    return name.toString();
  }
}
