package io.zeph.query.internal.sql;

import io.zeph.query.internal.sql.grammar.ZephSqlParser.BucketsContext;
import io.zeph.shared.internal.schema.Attribute;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.jspecify.annotations.Nullable;

/** Merges an attribute's buckets as a BUCKETS clause asks. */
final class Buckets {
  private Buckets() {}

  /** The indexes of the attribute's edges that remain. */
  static List<Integer> cuts(Attribute attribute, @Nullable BucketsContext clause) {
    if (clause == null) {
      return IntStream.rangeClosed(0, attribute.bucketCount()).boxed().toList();
    }
    if (!attribute.isNumber()) {
      throw Errors.at(clause, "only the buckets of numbers can be merged");
    }
    return clause.WIDTH() == null ? listed(attribute, clause) : even(attribute, clause.stop);
  }

  private static List<Integer> listed(Attribute attribute, BucketsContext clause) {
    List<Integer> cuts = new ArrayList<>();
    for (TerminalNode number : clause.NUMBER()) {
      Token token = number.getSymbol();
      int cut = cut(attribute, SqlLiterals.number(token), token);
      if (!cuts.isEmpty() && cut <= cuts.get(cuts.size() - 1)) {
        throw Errors.at(token, "the edges of buckets must ascend");
      }
      cuts.add(cut);
    }
    int last = attribute.bucketCount();
    // The last bucket includes its upper edge, also where the maximum has a bucket of its own.
    if (cuts.size() > 1 && attribute.edges().get(cuts.get(cuts.size() - 1)) == attribute.max()) {
      cuts.set(cuts.size() - 1, last);
    }
    if (cuts.get(0) != 0 || cuts.get(cuts.size() - 1) != last) {
      throw Errors.at(
          clause,
          "the edges must begin with %s and end with %s, as those of %s do"
              .formatted(shown(attribute, 0), shown(attribute, last), attribute.name()));
    }
    return cuts;
  }

  /** The last bucket is narrower if the width does not divide the range. */
  private static List<Integer> even(Attribute attribute, Token token) {
    BigDecimal width = SqlLiterals.number(token);
    if (width.signum() <= 0) {
      throw Errors.at(token, "the width of buckets must be above 0");
    }
    int last = attribute.bucketCount();
    List<Integer> cuts = new ArrayList<>();
    for (BigDecimal at = edge(attribute, 0);
        at.compareTo(edge(attribute, last)) < 0;
        at = at.add(width)) {
      cuts.add(cut(attribute, at, token));
    }
    cuts.add(last);
    return cuts;
  }

  private static int cut(Attribute attribute, BigDecimal wanted, Token token) {
    int found =
        Collections.binarySearch(
            attribute.edges().stream().map(attribute::decode).toList(), wanted);
    if (found >= 0) {
      return found;
    }
    int above = -found - 1;
    List<String> nearest =
        IntStream.of(above - 1, above)
            .filter(cut -> cut >= 0 && cut <= attribute.bucketCount())
            .mapToObj(cut -> shown(attribute, cut))
            .toList();
    throw Errors.at(
        token,
        "buckets can be merged but not split, and %s has no edge at %s; take %s"
            .formatted(attribute.name(), plain(wanted), Errors.anyOf(nearest)));
  }

  private static BigDecimal edge(Attribute attribute, int cut) {
    return attribute.decode(attribute.edges().get(cut));
  }

  private static String shown(Attribute attribute, int cut) {
    return plain(edge(attribute, cut));
  }

  private static String plain(BigDecimal number) {
    return number.stripTrailingZeros().toPlainString();
  }
}
