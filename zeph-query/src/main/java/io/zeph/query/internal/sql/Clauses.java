package io.zeph.query.internal.sql;

import io.zeph.query.internal.sql.grammar.ZephSqlParser.ClauseContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.EmitContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.FieldContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.FromContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.GroupByContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.HavingContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.PropertyContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.QueryContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.WhereContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.WindowContext;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.jspecify.annotations.Nullable;

/** The clauses of a query, each of which may appear once. */
record Clauses(
    FromContext from,
    @Nullable WindowContext window,
    @Nullable WhereContext where,
    List<FieldContext> groupBy,
    @Nullable HavingContext having,
    List<PropertyContext> properties,
    boolean emitChanges) {

  static Clauses of(QueryContext query) {
    FromContext from = single(query, ClauseContext::from);
    if (from == null) {
      throw Errors.at(query.SELECT().getSymbol(), "the query needs FROM and a schema's name");
    }
    EmitContext emit = single(query, ClauseContext::emit);
    WindowContext window = single(query, ClauseContext::window);
    GroupByContext groupBy = single(query, ClauseContext::groupBy);
    return new Clauses(
        from,
        window,
        single(query, ClauseContext::where),
        groupBy == null ? List.of() : groupBy.field(),
        single(query, ClauseContext::having),
        Stream.concat(Stream.of(query.with()), query.clause().stream().map(ClauseContext::with))
            .filter(Objects::nonNull)
            .flatMap(with -> with.property().stream())
            .toList(),
        emit != null && emit.CHANGES() != null);
  }

  private static <T extends ParserRuleContext> @Nullable T single(
      QueryContext query, Function<ClauseContext, T> kind) {
    List<T> found = query.clause().stream().map(kind).filter(Objects::nonNull).toList();
    if (found.size() > 1) {
      String keyword = found.get(1).start.getText().toUpperCase(Locale.ROOT);
      throw Errors.at(found.get(1), "the query has a second " + keyword + " clause");
    }
    return found.isEmpty() ? null : found.get(0);
  }
}
