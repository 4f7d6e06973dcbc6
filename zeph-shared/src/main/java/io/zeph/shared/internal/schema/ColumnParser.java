package io.zeph.shared.internal.schema;

import io.zeph.shared.internal.yaml.YamlValue;
import java.math.BigInteger;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Derives the columns from the statistics that each attribute asks for. */
final class ColumnParser {
  private static final List<String> AGGREGATIONS = List.of("sum", "count", "avg", "var", "hist");

  private final List<Attribute> attributes;
  private final List<Predicate> predicates;
  private final int maxEventsPerTick;
  private final Set<Column> columns = new LinkedHashSet<>();
  private int width;

  ColumnParser(List<Attribute> attributes, List<Predicate> predicates, int maxEventsPerTick) {
    this.attributes = attributes;
    this.predicates = predicates;
    this.maxEventsPerTick = maxEventsPerTick;
  }

  /** The columns for the declarations from which the attributes were read. */
  List<Column> parse(List<YamlValue> declarations) {
    for (int i = 0; i < attributes.size(); i++) {
      YamlValue declaration = declarations.get(i);
      Attribute x = attributes.get(i);
      Set<String> wanted = aggregations(declaration, x);
      addStatistics(declaration, x, wanted, null);
      for (YamlValue where : declaration.items("where")) {
        addStatistics(
            declaration, x, wanted, where.oneOf("predicate", predicates, Predicate::name));
      }
      declaration.items("pairedWith").forEach(other -> addPairs(other, x));
    }
    return List.copyOf(columns);
  }

  private static Set<String> aggregations(YamlValue declaration, Attribute x) {
    Set<String> wanted = new HashSet<>();
    for (YamlValue item : declaration.items("aggregations")) {
      String aggregation = item.oneOf("aggregation", AGGREGATIONS);
      if (x.type() == Attribute.Type.ENUM && !Set.of("count", "hist").contains(aggregation)) {
        throw item.error("an enum has no " + aggregation + ", only count and hist");
      }
      if (aggregation.equals("hist")) {
        requireBuckets(item, x);
      }
      wanted.add(aggregation);
    }
    return wanted;
  }

  private void addStatistics(
      YamlValue declaration, Attribute x, Set<String> wanted, @Nullable Predicate filter) {
    addMoments(declaration, x, wanted, null, filter);
    if (wanted.contains("hist")) {
      add(declaration, Column.histogram(x, filter));
    }
    for (YamlValue item : declaration.items("by")) {
      Attribute by = item.oneOf("attribute", attributes, Attribute::name);
      requireBuckets(item, by);
      addMoments(item, x, wanted, by, filter);
    }
  }

  private void addMoments(
      YamlValue at,
      Attribute x,
      Set<String> wanted,
      @Nullable Attribute by,
      @Nullable Predicate filter) {
    add(
        at,
        x.type() == Attribute.Type.ENUM ? Column.count(x, by, filter) : Column.sums(x, by, filter));
    if (wanted.contains("var")) {
      add(at, Column.squares(x, by, filter));
    }
  }

  private void addPairs(YamlValue other, Attribute x) {
    Attribute y = other.oneOf("attribute", attributes, Attribute::name);
    if (x.equals(y) || x.type() == Attribute.Type.ENUM || y.type() == Attribute.Type.ENUM) {
      throw other.error("a pair needs two different attributes, and neither can be an enum");
    }
    if (columns.contains(Column.pairs(y, x))) {
      throw other.error(y.name() + " is already paired with " + x.name() + ", which serves both");
    }
    add(other, Column.pairs(x, y));
  }

  private static void requireBuckets(YamlValue at, Attribute attribute) {
    if (attribute.bucketCount() == 0) {
      throw at.error(attribute.name() + " needs buckets for this, such as `buckets: {width: 10}`");
    }
  }

  /** A column that is asked for twice is added once: twins would share their pads. */
  private void add(YamlValue at, Column column) {
    if (!columns.add(column)) {
      return;
    }
    width += column.width();
    if (width > Schema.MAX_WIDTH) {
      throw at.error(
          "a record would have more than "
              + Schema.MAX_WIDTH
              + " elements; use wider buckets or fewer statistics");
    }
    for (Term term : column.terms()) {
      BigInteger perReading = term.range(column.operands()).magnitude();
      if (perReading.multiply(BigInteger.valueOf(maxEventsPerTick)).bitLength() >= Long.SIZE) {
        throw at.error(
            "the sum of %s could overflow (pass 2^63) within one tick; lower the bounds, the scale or maxEventsPerTick"
                .formatted(describe(term, column.operands())));
      }
    }
  }

  private static String describe(Term term, List<Attribute> operands) {
    String x = operands.get(0).name();
    String y = operands.get(operands.size() - 1).name();
    return switch (term) {
      case COUNT, X -> x;
      case Y -> y;
      case XX -> "the squares of " + x;
      case YY -> "the squares of " + y;
      case XY -> x + " times " + y;
    };
  }
}
