package io.zeph.query.internal.sql;

import io.zeph.query.internal.sql.grammar.ZephSqlParser.FieldNamesContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.ItemContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.QueryContext;
import java.util.List;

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
    return Terms.soleName(item).map(SqlLiterals::text).orElseGet(() -> Terms.typed(item));
  }
}
