package io.zeph.query.internal.sql;

import io.zeph.query.internal.result.Computed;
import io.zeph.query.internal.result.Fields;
import io.zeph.query.internal.result.Formula;
import io.zeph.query.internal.result.Note;
import io.zeph.query.internal.result.OutputField;
import io.zeph.query.internal.result.Row;
import io.zeph.query.internal.result.Series;
import io.zeph.query.internal.result.Statistic;
import io.zeph.query.internal.sql.grammar.ZephSqlParser;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.FieldContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.HavingContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.ItemContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.QueryContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.TermContext;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.MetadataAttribute;
import io.zeph.shared.internal.schema.ProvedFunction;
import io.zeph.shared.internal.text.Suggestions;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.tree.Trees;
import org.jspecify.annotations.Nullable;

/**
 * The fields of a query's rows, and whether they make it a query of a population, of single streams
 * or of single readings.
 */
final class SelectList {
  static final String PSEUDONYM = "PSEUDONYM";

  /** A field, and where the query asks for it. */
  private record Entry(OutputField output, ParserRuleContext place) {}

  private final SchemaNames schemaNames;
  private final Statistics statistics;
  private final ProvedCalls proved;
  private final Map<String, FieldContext> groups = new LinkedHashMap<>();
  private final List<Entry> entries = new ArrayList<>();
  private final List<String> pseudonyms = new ArrayList<>();

  /** What the fields and HAVING read: in place of an expression, its inputs. */
  private final List<Entry> sources = new ArrayList<>();

  private final QueryContext query;
  private final Formulas formulas;
  private final @Nullable Computed having;
  private @Nullable ReadingCount readingCount;
  private final Disclosure.Scope scope;

  SelectList(
      QueryContext query,
      Clauses clauses,
      SchemaNames schemaNames,
      Statistics statistics,
      ProvedCalls proved,
      Formulas formulas) {
    this.proved = proved;
    this.query = query;
    this.formulas = formulas;
    this.schemaNames = schemaNames;
    this.statistics = statistics;
    for (FieldContext written : clauses.groupBy()) {
      FieldContext name = withoutAlias(written);
      String advice = "write AVG(x BY " + Sql.spelling(SqlLiterals.text(name)) + ")";
      groups.putIfAbsent(schemaNames.label(name, "GROUP BY", advice).name(), name);
    }
    List<String> names = FieldNames.of(query);
    for (int i = 0; i < names.size(); i++) {
      addItem(names.get(i), query.item(i));
    }
    HavingContext condition = clauses.having();
    this.having = condition == null ? null : having(condition, names);
    this.scope = scopeOf();
    if (scope == Disclosure.Scope.POPULATION) {
      sources.forEach(this::requireSharedByGroup);
    } else if (scope == Disclosure.Scope.EVENTS) {
      requireNoWindow(condition);
    }
    addMissingLabels();
  }

  static boolean isStar(ItemContext item) {
    return item.expression() == null
        || Terms.soleName(item).filter(name -> name.STAR() != null).isPresent();
  }

  Disclosure.Scope scope() {
    return scope;
  }

  List<OutputField> outputs() {
    return entries.stream().map(Entry::output).toList();
  }

  @Nullable Computed having() {
    return having;
  }

  List<String> groupBy() {
    return scope == Disclosure.Scope.POPULATION ? List.copyOf(groups.keySet()) : List.of();
  }

  List<String> pseudonyms() {
    return pseudonyms;
  }

  List<String> rawAttributes() {
    return all(OutputField.Reading.class).map(each -> each.attribute().name()).distinct().toList();
  }

  void requireDistinctNames(boolean noisy, Set<Note> notes) {
    Set<String> fixed = new HashSet<>(Fields.fixed(scope, noisy));
    notes.forEach(note -> fixed.add(note.field()));
    if (isProved()) {
      fixed.add(Row.PROVED);
    }
    Set<String> taken = new HashSet<>();
    for (Entry entry : entries) {
      String name = entry.output().name();
      String folded = name.toLowerCase(Locale.ROOT);
      if (name.isBlank()) {
        throw Errors.at(entry.place(), "a field's name cannot be empty");
      }
      if (fixed.contains(folded) || !taken.add(folded)) {
        throw Errors.at(
            entry.place(),
            "rows already have a field " + Suggestions.quote(name) + "; " + howToRename(entry));
      }
    }
  }

  /** The field may come from GROUP BY or from *, where there is no place for an alias. */
  private static String howToRename(Entry entry) {
    String name = entry.output().name();
    String alias = Sql.spelling("my_" + name);
    if (!(entry.place() instanceof ItemContext item)) {
      String source = entry.output() instanceof OutputField.Label label ? label.attribute() : name;
      return "add %s AS %s to the select list".formatted(Sql.spelling(source), alias);
    }
    return isStar(item)
        ? "list the attributes in place of *, with %s AS %s".formatted(Sql.spelling(name), alias)
        : "give this one another name, as in AS " + alias;
  }

  /** GROUP BY may use the alias of a selected attribute, unless the schema has that name too. */
  private FieldContext withoutAlias(FieldContext name) {
    if (schemaNames.findLabel(name).isPresent() || schemaNames.findAttribute(name).isPresent()) {
      return name;
    }
    List<ItemContext> aliased =
        query.item().stream()
            .filter(item -> item.alias() != null && Terms.soleName(item.expression()).isPresent())
            .toList();
    return Lookup.find(name, aliased, item -> SqlLiterals.text(item.alias()))
        .flatMap(item -> Terms.soleName(item.expression()))
        .orElse(name);
  }

  private void addItem(String name, ItemContext item) {
    if (isStar(item)) {
      schemaNames
          .schema()
          .attributes()
          .forEach(attribute -> add(new OutputField.Reading(attribute.name(), attribute), item));
      return;
    }
    Optional<OutputField> plain = Terms.sole(item.expression()).flatMap(term -> plain(name, term));
    if (plain.isPresent()) {
      add(plain.get(), item);
    } else {
      SchemaLeaves leaves = newLeaves();
      Computed field = computed(name, formulas.field(item.expression(), leaves), leaves);
      if (!field.repeatsWindow()) {
        entries.add(new Entry(field, item));
      }
    }
  }

  private void add(OutputField output, ItemContext item) {
    entries.add(new Entry(output, item));
    sources.add(new Entry(output, item));
  }

  private Computed having(HavingContext clause, List<String> names) {
    SchemaLeaves leaves = newLeaves();
    return computed(
        "HAVING",
        formulas.condition(clause.expression(), new AliasLeaves(leaves, query, names, formulas)),
        leaves);
  }

  private SchemaLeaves newLeaves() {
    return new SchemaLeaves(schemaNames, call -> statistic(call.typed(), call));
  }

  private Computed computed(String name, Formula formula, SchemaLeaves leaves) {
    leaves.inputs().forEach((input, place) -> sources.add(new Entry(input, place)));
    return new Computed(name, formula, List.copyOf(leaves.inputs().keySet()));
  }

  private OutputField statistic(String name, FunctionCall call) {
    Optional<ProvedFunction> function = proved.functionOf(call);
    if (function.isPresent()) {
      return proved.bind(name, call, function.get());
    }
    if (!call.countsReadings()) {
      return statistics.bind(name, call);
    }
    if (readingCount == null) {
      readingCount = new ReadingCount(schemaNames.schema(), seriesOfOtherStatistics());
    }
    return readingCount.bind(name, call, statistics.filter(call));
  }

  /** COUNT(*) depends on what the rest of the query reads, before or behind it. */
  private List<Series> seriesOfOtherStatistics() {
    return Trees.findAllRuleNodes(query, ZephSqlParser.RULE_call).stream()
        .map(call -> new FunctionCall((TermContext) call.getParent()))
        .filter(
            call ->
                !call.countsReadings() && !call.isScalar() && !call.function().equals(PSEUDONYM))
        .filter(call -> proved.functionOf(call).isEmpty())
        .flatMap(call -> statistics.bind("", call).series().stream())
        .toList();
  }

  /** Empty for what only an expression can be, such as ROUND(...) or WINDOWSTART. */
  private Optional<OutputField> plain(String name, TermContext term) {
    if (term.call() != null) {
      return Optional.of(new FunctionCall(term))
          .filter(call -> !call.isScalar())
          .map(call -> function(name, call));
    }
    return schemaNames
        .findAttribute(term.field())
        .<OutputField>map(attribute -> new OutputField.Reading(name, attribute))
        .or(() -> schemaNames.findLabel(term.field()).map(label -> label(name, label)));
  }

  private OutputField function(String name, FunctionCall call) {
    if (!call.function().equals(PSEUDONYM)) {
      return statistic(name, call);
    }
    call.requireArguments("field");
    call.refuseModifiers();
    String field = schemaNames.label(call.name(0), PSEUDONYM, "leave it out to hide it").name();
    if (!pseudonyms.contains(field)) {
      pseudonyms.add(field);
    }
    return new OutputField.Pseudonym(name, pseudonyms.indexOf(field));
  }

  private Disclosure.Scope scopeOf() {
    boolean anyStatistic = all(Statistic.class).findAny().isPresent() || isProved();
    for (Entry entry : sources) {
      if (entry.output() instanceof OutputField.Reading reading) {
        if (!anyStatistic && groups.isEmpty()) {
          return Disclosure.Scope.EVENTS;
        }
        String example = reading.attribute().type() == Attribute.Type.ENUM ? "MODE" : "AVG";
        throw Errors.at(
            entry.place(),
            "single readings do not mix with statistics or GROUP BY; write a statistic like %s(%s)"
                .formatted(example, Sql.spelling(reading.attribute().name())));
      }
    }
    if (!anyStatistic) {
      throw Errors.at(
          query.item(0), "the query selects neither a statistic nor a stream attribute");
    }
    return groups.containsKey(MetadataAttribute.STREAM_ID)
        ? Disclosure.Scope.STREAM
        : Disclosure.Scope.POPULATION;
  }

  private boolean isProved() {
    return all(OutputField.Proved.class).findAny().isPresent();
  }

  private void requireNoWindow(@Nullable HavingContext condition) {
    if (condition != null) {
      throw Errors.at(
          condition,
          "HAVING chooses rows of statistics; filter single readings where they are read");
    }
    for (Entry entry : sources) {
      if (entry.output() instanceof OutputField.WindowBound) {
        throw Errors.at(
            entry.place(),
            "a single reading has no window, and its row has the field time; leave this out");
      }
    }
  }

  private void requireSharedByGroup(Entry entry) {
    if (entry.output() instanceof OutputField.Pseudonym) {
      throw Errors.at(entry.place(), "a pseudonym belongs to one stream; add GROUP BY STREAM_ID");
    }
    if (entry.output() instanceof OutputField.Label label
        && !groups.containsKey(label.attribute())) {
      throw Errors.at(
          entry.place(), label.attribute() + " differs between streams; add it to GROUP BY");
    }
  }

  /** Rows of different groups or streams must be told apart, selected or not. */
  private void addMissingLabels() {
    Set<String> shown = new HashSet<>(pseudonyms);
    for (Entry entry : entries) {
      if (entry.output() instanceof OutputField.Label label) {
        shown.add(label.attribute());
      }
    }
    List<Entry> missing = new ArrayList<>();
    groups.forEach(
        (attribute, name) -> {
          if (!shown.contains(attribute)) {
            OutputField label =
                label(SqlLiterals.text(name), schemaNames.findLabel(name).orElseThrow());
            missing.add(new Entry(label, name));
          }
        });
    if (scope == Disclosure.Scope.EVENTS && !shown.contains(MetadataAttribute.STREAM_ID)) {
      missing.add(new Entry(label(Row.STREAM_ID, SchemaNames.STREAM_ID), query));
    }
    entries.addAll(0, missing);
  }

  static OutputField label(String name, MetadataAttribute label) {
    return new OutputField.Label(
        name, label.name(), label.type() == MetadataAttribute.Type.INTEGER);
  }

  /** What the query reads of one kind, selected or not. */
  <T> Stream<T> all(Class<T> kind) {
    return sources.stream().map(Entry::output).filter(kind::isInstance).map(kind::cast);
  }
}
