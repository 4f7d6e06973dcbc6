package io.zeph.query.internal.sql;

import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Predicate;
import io.zeph.shared.internal.schema.Term;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Says what a schema must declare before devices encode what a statistic needs. */
final class MissingDeclarations {
  private MissingDeclarations() {}

  static String missing(
      Attribute x, Term term, @Nullable Attribute by, @Nullable Predicate filter) {
    String what = (term == Term.XX ? "the squares of " : "") + x.name();
    List<String> keys = new ArrayList<>();
    if (term == Term.XX) {
      keys.add("var in its aggregations");
    }
    if (by != null) {
      what += " by " + by.name();
      keys.add("by: [" + by.name() + "]");
    }
    return lacks(what, x, keys, filter);
  }

  static String missingHistogram(Attribute of, @Nullable Predicate filter) {
    return lacks("a histogram of " + of.name(), of, List.of("hist in its aggregations"), filter);
  }

  static String missingPair(Attribute y, Attribute x) {
    String key = "pairedWith: [" + x.name() + "]";
    return lacks("pairs of " + y.name() + " and " + x.name(), y, List.of(key), null);
  }

  private static String lacks(
      String what, Attribute attribute, List<String> keys, @Nullable Predicate filter) {
    List<String> needed = new ArrayList<>(keys);
    if (filter != null) {
      what += " where " + filter.name();
      needed.add("where: [" + filter.name() + "]");
    }
    return "devices do not encode %s; in the schema, %s needs %s"
        .formatted(what, attribute.name(), String.join(" and ", needed));
  }
}
