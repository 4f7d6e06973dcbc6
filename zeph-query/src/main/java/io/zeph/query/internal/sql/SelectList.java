package io.zeph.query.internal.sql;

import io.zeph.query.internal.result.Fields;
import io.zeph.query.internal.result.Note;
import io.zeph.query.internal.result.OutputField;
import io.zeph.query.internal.result.Row;
import io.zeph.query.internal.result.Series;
import io.zeph.query.internal.result.Statistic;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.FieldContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.ItemContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.QueryContext;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.MetadataAttribute;
import io.zeph.shared.internal.text.Suggestions;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;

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
  private final Map<String, FieldContext> groups = new LinkedHashMap<>();
  private final List<Entry> entries = new ArrayList<>();
  private final List<String> pseudonyms = new ArrayList<>();
  private final Disclosure.Scope scope;

  SelectList(
      QueryContext query,
      List<FieldContext> groupBy,
      SchemaNames schemaNames,
      Statistics statistics) {
    this.schemaNames = schemaNames;
    this.statistics = statistics;
    for (FieldContext written : groupBy) {
      FieldContext name = withoutAlias(written, query);
      String advice = "write AVG(x BY " + Sql.spelling(SqlLiterals.text(name)) + ")";
      groups.putIfAbsent(schemaNames.label(name, "GROUP BY", advice).name(), name);
    }
    addItems(query);
    this.scope = scopeOf(query);
    if (scope == Disclosure.Scope.POPULATION) {
      entries.forEach(this::requireSharedByGroup);
    }
    addMissingLabels(query);
  }

  static boolean isStar(ItemContext item) {
    return item.field() == null || (item.field().STAR() != null && item.getChildCount() == 1);
  }

  Disclosure.Scope scope() {
    return scope;
  }

  List<OutputField> outputs() {
    return entries.stream().map(Entry::output).toList();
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
  private FieldContext withoutAlias(FieldContext name, QueryContext query) {
    if (schemaNames.findLabel(name).isPresent() || schemaNames.findAttribute(name).isPresent()) {
      return name;
    }
    List<ItemContext> aliased =
        query.item().stream().filter(item -> item.call() == null && item.alias() != null).toList();
    return Lookup.find(name, aliased, item -> SqlLiterals.text(item.alias()))
        .map(ItemContext::field)
        .orElse(name);
  }

  private void addItems(QueryContext query) {
    List<ItemContext> items = query.item();
    List<String> names = FieldNames.of(query);
    Map<Integer, FunctionCall> readingCounts = new TreeMap<>();
    for (int i = 0; i < items.size(); i++) {
      ItemContext item = items.get(i);
      FunctionCall call = item.call() == null ? null : new FunctionCall(item);
      if (isStar(item)) {
        for (Attribute attribute : schemaNames.schema().attributes()) {
          entries.add(new Entry(new OutputField.Reading(attribute.name(), attribute), item));
        }
      } else if (call != null && call.countsReadings()) {
        readingCounts.put(i, call);
      } else {
        String name = names.get(i);
        entries.add(
            new Entry(call == null ? plain(name, item.field()) : function(name, call), item));
      }
    }
    // COUNT(*) comes last, because it depends on what the other items read.
    List<Series> read = outputs().stream().flatMap(output -> output.series().stream()).toList();
    ReadingCount counts = new ReadingCount(schemaNames.schema(), read);
    readingCounts.forEach(
        (i, call) -> {
          OutputField count = counts.bind(names.get(i), call, statistics.filter(call));
          entries.add(i, new Entry(count, items.get(i)));
        });
  }

  private OutputField plain(String name, FieldContext field) {
    return schemaNames
        .findAttribute(field)
        .<OutputField>map(attribute -> new OutputField.Reading(name, attribute))
        .or(() -> schemaNames.findLabel(field).map(label -> label(name, label)))
        .orElseThrow(() -> schemaNames.unknown(field));
  }

  private OutputField function(String name, FunctionCall call) {
    if (!call.function().equals(PSEUDONYM)) {
      return statistics.bind(name, call);
    }
    call.requireArguments("field");
    call.refuseModifiers();
    String field = schemaNames.label(call.name(0), PSEUDONYM, "leave it out to hide it").name();
    if (!pseudonyms.contains(field)) {
      pseudonyms.add(field);
    }
    return new OutputField.Pseudonym(name, pseudonyms.indexOf(field));
  }

  private Disclosure.Scope scopeOf(QueryContext query) {
    boolean anyStatistic = all(Statistic.class).findAny().isPresent();
    for (Entry entry : entries) {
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
  private void addMissingLabels(QueryContext query) {
    Set<String> shown = new HashSet<>(pseudonyms);
    all(OutputField.Label.class).forEach(label -> shown.add(label.attribute()));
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

  private static OutputField label(String name, MetadataAttribute label) {
    return new OutputField.Label(
        name, label.name(), label.type() == MetadataAttribute.Type.INTEGER);
  }

  private <T> Stream<T> all(Class<T> kind) {
    return entries.stream().map(Entry::output).filter(kind::isInstance).map(kind::cast);
  }
}
