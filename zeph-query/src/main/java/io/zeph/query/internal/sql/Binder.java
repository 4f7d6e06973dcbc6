package io.zeph.query.internal.sql;

import io.zeph.query.internal.result.Computed;
import io.zeph.query.internal.result.Distribution;
import io.zeph.query.internal.result.Having;
import io.zeph.query.internal.result.Layout;
import io.zeph.query.internal.result.Note;
import io.zeph.query.internal.result.OutputField;
import io.zeph.query.internal.result.Projection;
import io.zeph.query.internal.result.Row;
import io.zeph.query.internal.result.ValueFormat;
import io.zeph.query.internal.sql.grammar.ZephSqlParser;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.FieldContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.FromContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.NameContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.QueryContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.WhereContext;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.plan.Cells;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Invocation;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.text.Durations;
import io.zeph.shared.internal.yaml.YamlValue;
import java.time.ZoneId;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.tree.ParseTree;
import org.antlr.v4.runtime.tree.Trees;
import org.jspecify.annotations.Nullable;

/** Resolves a query against a schema. The same text and schema always give the same result. */
public final class Binder {
  private static final String UNNAMED = "Query";

  private Binder() {}

  /**
   * Binds a query to the first of the schemas that has the name in its FROM clause.
   *
   * @throws InvalidInputException if the query asks for something that the schema does not have
   */
  public static BoundQuery bind(Statement.Query query, List<Schema> schemas) {
    return bind(query, schemas, false);
  }

  /**
   * Binds the {@link BoundQuery#sql} of a launched query again. Since 0.1.0 that text states what
   * its TOPK means and, for Avro rows, its LATE_PERIOD. One that is silent keeps that release's
   * meaning and Avro schema.
   */
  public static BoundQuery bindStored(String sql, Schema schema) {
    return bind(Sql.parseQuery("query", sql), List.of(schema), true);
  }

  /**
   * As {@link #bind(Statement.Query, List)}, where FROM can also name a query. A schema of that
   * name comes first.
   */
  public static Bound bind(Statement.Query query, List<Schema> schemas, NamedQueries queries) {
    return bind(query, schemas, queries, false);
  }

  public static Bound bindStored(String sql, Schema schema, NamedQueries queries) {
    return bind(Sql.parseQuery("query", sql), List.of(schema), queries, true);
  }

  /**
   * The same for a query that is known to read its schema or else one source, whatever that is
   * called now.
   */
  public static Bound bindStored(String sql, Schema schema, Bound source) {
    String name =
        SqlLiterals.text(Clauses.of(Sql.tree(Sql.parseQuery("query", sql))).from().name());
    return bindStored(sql, schema, NamedQueries.NONE.with(name, source));
  }

  private static Bound bind(
      Statement.Query query, List<Schema> schemas, NamedQueries queries, boolean stored) {
    QueryContext tree = Sql.tree(query);
    NameContext from = Clauses.of(tree).from().name();
    if (queries.names().isEmpty() || Lookup.find(from, schemas, Schema::name).isPresent()) {
      return bind(query, schemas, stored);
    }
    String name =
        Lookup.find(from, queries.names(), each -> each)
            .orElseThrow(
                () ->
                    Lookup.unknown(
                        from,
                        "schema or query",
                        Stream.concat(schemas.stream().map(Schema::name), queries.names().stream())
                            .toList()));
    return RowBinder.bind(query, tree, name, queries.bind().apply(name));
  }

  private static BoundQuery bind(Statement.Query query, List<Schema> schemas, boolean stored) {
    QueryContext tree = Sql.tree(query);
    Clauses clauses = Clauses.of(tree);
    FromContext from = clauses.from();
    Schema schema = Lookup.require(from.name(), "schema", schemas, Schema::name);
    SchemaNames schemaNames = new SchemaNames(schema);
    QueryProperties properties = new QueryProperties(clauses.properties());
    requireKnownPrefixes(tree, from);
    QueryProperties.TopK unstated =
        stored ? QueryProperties.TopK.MOST_FREQUENT : QueryProperties.TopK.LARGEST;
    Statistics statistics = new Statistics(schemaNames, properties.topK().orElse(unstated));
    Patterns patterns = new Patterns();
    Formulas formulas = new Formulas(ZoneId.of(properties.zone()), patterns);
    ProvedCalls proved = new ProvedCalls(schemaNames, properties, clauses);
    SelectList select = new SelectList(tree, clauses, schemaNames, statistics, proved, formulas);
    Invocation invocation = proved.invocation(select);
    Having having = havingOf(select.having(), properties);
    List<OutputField> sources = OutputField.sources(select.outputs(), having);
    requireFitsScope(select.scope(), clauses, properties);
    boolean firstSchema = stored && leavesAvroSchemaOpen(properties, select);
    Set<Note> notes = firstSchema ? Set.of() : notesOf(select, clauses);
    select.requireDistinctNames(properties.epsilonMicros() != 0, notes);
    if (properties.recipient() != null) {
      requireSealable(select, properties);
    }
    QueryTiming timing = QueryTiming.of(clauses.window(), properties, schema);
    int steps = Hops.steps(clauses.window());
    if (steps > 1 && properties.recipient() != null) {
      throw properties.error(
          QueryProperties.Key.RECIPIENT,
          "the server cannot add up sealed windows; seal TUMBLING ones, and let the recipient add"
              + " them up");
    }
    int lower = from.low == null ? 0 : SqlLiterals.positiveInt(from.low, "the lower bound");
    int upper =
        from.high == null
            ? Integer.MAX_VALUE
            : SqlLiterals.positiveInt(from.high, "the upper bound");
    if (lower > upper) {
      throw Errors.at(from.high, "the upper bound is below the lower bound");
    }
    if (lower > 1 && select.scope() != Disclosure.Scope.POPULATION) {
      throw Errors.at(from.low, "each row comes from one stream, so the lower bound must be 1");
    }
    WhereContext where = clauses.where();
    Disclosure disclosure =
        new Disclosure(
            schema.name(),
            schema.tickMillis(),
            schema.maxEventsPerTick(),
            select.scope(),
            new Layout(sources).openings(),
            select.pseudonyms(),
            select.rawAttributes(),
            timing.windows(),
            properties.epsilonMicros(),
            invocation);
    OutputMap map = OutputMap.resolve(disclosure, schema).value();
    return new BoundQuery(
        query.name(),
        stored ? query.sql() : storedText(query, properties, select),
        schema,
        disclosure,
        where == null
            ? Condition.ALWAYS
            : new Conditions(schemaNames, patterns).of(where.disjunction()),
        select.groupBy(),
        lower,
        upper,
        steps,
        timing.graceMillis(),
        properties.lateMillis(),
        timing.startMillis(),
        timing.endMillis(),
        properties.topic(),
        properties.format(),
        properties.recipient(),
        properties.derivable() && invocation == null,
        new Projection(
            Objects.requireNonNullElse(query.name(), UNNAMED),
            map,
            Cells.of(map, schema),
            select.outputs(),
            having,
            notes,
            firstSchema));
  }

  /** Refuses a schema whose proved function no query could call, since SQL has one of that name. */
  public static void requireCallable(String source, Schema schema) {
    for (int i = 0; i < schema.functions().size(); i++) {
      String name = schema.functions().get(i).name();
      if (ProvedCalls.isBuiltIn(name)) {
        throw YamlValue.parse(source, schema.yaml())
            .items("functions")
            .get(i)
            .get("name")
            .error(
                "SQL has a function %s already; choose another name"
                    .formatted(name.toUpperCase(Locale.ROOT)));
      }
    }
  }

  static @Nullable Having havingOf(@Nullable Computed condition, QueryProperties properties) {
    boolean marks = properties.marksFilteredRows();
    if (condition == null && marks) {
      throw properties.error(
          QueryProperties.Key.FILTERED_ROWS,
          "only HAVING filters rows; add it, or leave FILTERED_ROWS out");
    }
    return condition == null ? null : new Having(condition, marks);
  }

  /** A selected field keeps its name. Only revisions cannot do without their note. */
  private static Set<Note> notesOf(SelectList select, Clauses clauses) {
    if (select.scope() == Disclosure.Scope.EVENTS) {
      return Set.of();
    }
    Set<Note> notes = EnumSet.of(Note.EXPECTED, Note.RETRY_UNTIL);
    notes.removeIf(
        note -> select.outputs().stream().anyMatch(it -> it.name().equalsIgnoreCase(note.field())));
    if (clauses.emitChanges()) {
      notes.add(Note.REVISION);
    }
    return notes;
  }

  private static String storedText(
      Statement.Query query, QueryProperties properties, SelectList select) {
    boolean largest =
        select
            .all(Distribution.class)
            .anyMatch(each -> each.function() == Distribution.Function.TOPK);
    String text = query.sql();
    if (largest && properties.topK().isEmpty()) {
      text += " WITH (TOPK = 'LARGEST')";
    }
    if (leavesAvroSchemaOpen(properties, select)) {
      text += " WITH (LATE_PERIOD = '%s')".formatted(Durations.format(properties.lateMillis()));
    }
    return text;
  }

  /** Whether the text could be that of a query whose consumers have the Avro schema of 0.1.0. */
  private static boolean leavesAvroSchemaOpen(QueryProperties properties, SelectList select) {
    return properties.format() == ValueFormat.AVRO
        && select.scope() != Disclosure.Scope.EVENTS
        && !properties.states(QueryProperties.Key.LATE_PERIOD);
  }

  static void requireKnownPrefixes(QueryContext query, FromContext from) {
    List<String> known =
        Stream.<ParserRuleContext>of(from.name(), from.alias())
            .filter(Objects::nonNull)
            .map(SqlLiterals::text)
            .toList();
    for (ParseTree node : Trees.findAllRuleNodes(query, ZephSqlParser.RULE_field)) {
      if (node instanceof FieldContext field
          && field.DOT() != null
          && known.stream().noneMatch(SqlLiterals.text(field.name(0))::equalsIgnoreCase)) {
        throw Errors.at(
            field,
            "only %s can stand before the dot; write a name with a dot in backquotes"
                .formatted(Errors.anyOf(known)));
      }
    }
  }

  private static void requireFitsScope(
      Disclosure.Scope scope, Clauses clauses, QueryProperties properties) {
    if (scope != Disclosure.Scope.EVENTS && clauses.window() == null) {
      throw Errors.at(
          clauses.from(), "statistics need a window; add one like WINDOW TUMBLING (SIZE 1 HOUR)");
    }
    if (scope == Disclosure.Scope.EVENTS && Hops.steps(clauses.window()) > 1) {
      throw Errors.at(
          clauses.from(),
          "HOPPING windows are for statistics; for single readings, leave WINDOW out");
    }
    if (scope != Disclosure.Scope.POPULATION && properties.epsilonMicros() != 0) {
      throw properties.error(
          QueryProperties.Key.EPSILON,
          "EPSILON hides an owner in a population, but here each row comes from one stream");
    }
  }

  private static void requireSealable(SelectList select, QueryProperties properties) {
    if (select.scope() == Disclosure.Scope.EVENTS) {
      throw properties.error(
          QueryProperties.Key.RECIPIENT,
          "only statistics can be sealed for a RECIPIENT, not single readings");
    }
    if (properties.format() != ValueFormat.JSON) {
      throw properties.error(QueryProperties.Key.VALUE_FORMAT, "rows for a RECIPIENT are JSON");
    }
    if (select.outputs().stream().anyMatch(output -> output.name().equals(Row.SEALED))) {
      throw properties.error(
          QueryProperties.Key.RECIPIENT,
          "rows for a RECIPIENT have a field named sealed; give yours another name with AS");
    }
  }
}
