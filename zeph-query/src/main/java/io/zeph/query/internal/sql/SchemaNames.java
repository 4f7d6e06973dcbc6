package io.zeph.query.internal.sql;

import io.zeph.query.internal.sql.grammar.ZephSqlParser.FieldContext;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.MetadataAttribute;
import io.zeph.shared.internal.schema.Predicate;
import io.zeph.shared.internal.schema.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.misc.Interval;

/** The names that a schema gives to a query. */
final class SchemaNames {
  static final MetadataAttribute STREAM_ID =
      new MetadataAttribute(
          MetadataAttribute.STREAM_ID, MetadataAttribute.Type.STRING, false, List.of());

  private final Schema schema;
  private final List<MetadataAttribute> labels;
  private final Map<String, List<Attribute>> attributes =
      new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  SchemaNames(Schema schema) {
    this.schema = schema;
    this.labels = Stream.concat(schema.metadata().stream(), Stream.of(STREAM_ID)).toList();
    for (Attribute each : schema.attributes()) {
      attributes.computeIfAbsent(each.name(), unused -> new ArrayList<>()).add(each);
    }
  }

  Schema schema() {
    return schema;
  }

  /** A metadata attribute or the stream's id. */
  Optional<MetadataAttribute> findLabel(ParserRuleContext name) {
    return Lookup.find(name, labels, MetadataAttribute::name);
  }

  Optional<Attribute> findAttribute(FieldContext name) {
    return Lookup.find(
        name, attributes.getOrDefault(SqlLiterals.text(name), List.of()), Attribute::name);
  }

  /** The label that a clause names; {@code otherwise} says what to do about an encrypted one. */
  MetadataAttribute label(FieldContext name, String clause, String otherwise) {
    if (findLabel(name).isEmpty() && findAttribute(name).isPresent()) {
      throw Errors.at(
          name,
          "%s takes metadata and STREAM_ID, but %s is encrypted; %s"
              .formatted(clause, SqlLiterals.text(name), otherwise));
    }
    return findLabel(name)
        .orElseThrow(
            () ->
                unknown(
                    name,
                    "metadata attribute",
                    labels.stream().map(MetadataAttribute::name).toList()));
  }

  Attribute attribute(FieldContext name) {
    if (findAttribute(name).isEmpty() && findLabel(name).isPresent()) {
      throw Errors.at(
          name,
          "statistics take stream attributes, but %s is metadata; use it in WHERE or GROUP BY"
              .formatted(SqlLiterals.text(name)));
    }
    return findAttribute(name)
        .orElseThrow(
            () ->
                unknown(
                    name, "attribute", schema.attributes().stream().map(Attribute::name).toList()));
  }

  Predicate predicate(FieldContext name) {
    return Lookup.require(name, "predicate", schema.predicates(), Predicate::name);
  }

  InvalidInputException unknown(FieldContext name) {
    List<String> known =
        Stream.concat(
                schema.attributes().stream().map(Attribute::name),
                labels.stream().map(MetadataAttribute::name))
            .toList();
    return unknown(name, "attribute", known);
  }

  private static InvalidInputException unknown(FieldContext name, String kind, List<String> known) {
    Interval behind = Interval.of(name.stop.getStopIndex() + 1, name.stop.getStopIndex() + 1);
    String hyphened = SqlLiterals.text(name).toLowerCase(Locale.ROOT) + "-";
    if (name.stop.getInputStream().getText(behind).equals("-")
        && known.stream().anyMatch(each -> each.toLowerCase(Locale.ROOT).startsWith(hyphened))) {
      return Errors.at(name, "write a name with a hyphen in backquotes");
    }
    return OtherDialects.column(SqlLiterals.text(name))
        .map(advice -> Errors.at(name, advice))
        .orElseGet(() -> Lookup.unknown(name, kind, known));
  }
}
