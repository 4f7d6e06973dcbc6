package io.zeph.query.internal.derived;

import io.zeph.query.internal.result.Moment;
import io.zeph.query.internal.result.Regression;
import io.zeph.query.internal.result.Series;
import io.zeph.query.internal.result.Statistic;
import io.zeph.query.internal.sql.Binder;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.query.internal.sql.Sql;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Budget;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.MetadataAttribute;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.TimeLength;
import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes one query that two others both follow from. */
public final class CommonSource {
  private static final List<String> CALENDAR =
      List.of(
          "1 YEAR",
          "1 QUARTER",
          "1 MONTH",
          "1 WEEK",
          "1 DAY",
          "1 HOUR",
          "30 MINUTES",
          "15 MINUTES");
  private static final List<Map.Entry<String, Duration>> UNITS =
      List.of(
          Map.entry("DAY", Duration.ofDays(1)),
          Map.entry("HOUR", Duration.ofHours(1)),
          Map.entry("MINUTE", Duration.ofMinutes(1)),
          Map.entry("SECOND", Duration.ofSeconds(1)),
          Map.entry("MILLISECOND", Duration.ofMillis(1)));

  private CommonSource() {}

  /**
   * The one with the longest windows, judged from a time on. Empty if there is none, as for sealed
   * rows.
   */
  public static Optional<String> of(BoundQuery one, BoundQuery other, long fromMillis) {
    List<BoundQuery> both = List.of(other, one);
    Windows first = one.disclosure().windows();
    Windows second = other.disclosure().windows();
    long common =
        BigInteger.valueOf(first.size().stepMillis())
            .gcd(BigInteger.valueOf(second.size().stepMillis()))
            .longValue();
    List<String> sizes = new ArrayList<>(CALENDAR);
    sizes.addAll(List.of(spell(common), spell(one.schema().tickMillis())));
    return sizes.stream()
        .flatMap(
            size ->
                Stream.of(second, first)
                    .flatMap(
                        like ->
                            Stream.of(size, size + offsetOf(like))
                                .map(window -> text(both, window, like.zone()))))
        .distinct()
        .flatMap(sql -> bind(sql, one.schema()).stream())
        .filter(
            source ->
                both.stream()
                    .allMatch(
                        each ->
                            Following.of(each, source, fromMillis).kind() != Following.Kind.NONE))
        .max(Comparator.comparingLong(source -> source.disclosure().windows().size().meanMillis()))
        .map(BoundQuery::sql);
  }

  private static String text(List<BoundQuery> both, String size, String zone) {
    Set<String> labels = new LinkedHashSet<>();
    Set<String> items = new LinkedHashSet<>();
    Optional<String> where =
        both.stream()
            .filter(
                wide ->
                    both.stream().allMatch(each -> Filters.implies(each.filter(), wide.filter())))
            .findFirst()
            .flatMap(wide -> Sql.whereOf(wide.sql()));
    boolean sameStreams = both.get(0).filter().equals(both.get(1).filter());
    List<String> properties = new ArrayList<>();
    for (BoundQuery query : both) {
      labels.addAll(Following.attributesOf(query.projection().sources()));
      Condition.attributes(sameStreams ? Condition.ALWAYS : query.filter()).forEach(labels::add);
      query
          .disclosure()
          .pseudonyms()
          .forEach(each -> items.add("PSEUDONYM(" + Sql.spelling(each) + ")"));
      query.projection().sources().stream()
          .filter(Statistic.class::isInstance)
          .forEach(each -> items.add(call((Statistic) each)));
      if (query.disclosure().noisy() && properties.isEmpty()) {
        properties.add(
            "EPSILON = " + Budget.epsilon(query.disclosure().epsilonMicros()).toPlainString());
      }
    }
    if (!zone.equals(Windows.UTC)) {
      properties.add("TIME_ZONE = '" + zone + "'");
    }
    String groups =
        both.stream().anyMatch(each -> each.disclosure().scope() == Disclosure.Scope.STREAM)
            ? MetadataAttribute.STREAM_ID
            : labels.stream().map(Sql::spelling).collect(Collectors.joining(", "));
    return "SELECT %s FROM %s WINDOW TUMBLING (SIZE %s)%s%s%s"
        .formatted(
            Stream.concat(labels.stream().map(Sql::spelling), items.stream())
                .collect(Collectors.joining(", ")),
            Sql.spelling(both.get(0).schema().name()),
            size,
            where.map(clause -> " " + clause).orElse(""),
            groups.isEmpty() ? "" : " GROUP BY " + groups,
            properties.isEmpty() ? "" : " WITH (" + String.join(", ", properties) + ")");
  }

  private static String call(Statistic statistic) {
    Series series = statistic.series().get(0);
    Column column = series.column();
    List<String> operands =
        column.operands().stream().map(each -> Sql.spelling(each.name())).toList();
    if (statistic instanceof Regression pair) {
      return "%s(%s, %s)"
          .formatted(
              pair.function(),
              operands.get(pair.swapped() ? 0 : 1),
              operands.get(pair.swapped() ? 1 : 0));
    }
    Attribute by = column.by();
    String buckets = by == null ? "" : Sql.spelling(by.name());
    if (by != null && series.size() < by.bucketCount()) {
      buckets +=
          series.cuts().stream()
              .map(cut -> by.decode(by.edges().get(cut)).toPlainString())
              .collect(Collectors.joining(", ", " BUCKETS (", ")"));
    }
    String call =
        statistic instanceof Moment moment
            ? "%s(%s%s)"
                .formatted(moment.function(), operands.get(0), by == null ? "" : " BY " + buckets)
            : "HISTOGRAM(" + buckets + ")";
    return call
        + Optional.ofNullable(column.filter())
            .map(filter -> " FILTER (WHERE " + Sql.spelling(filter.name()) + ")")
            .orElse("");
  }

  private static String offsetOf(Windows windows) {
    TimeLength offset = windows.offset();
    return offset.amount() == 0
        ? ""
        : ", OFFSET " + (offset.isCalendar() ? offset.toString() : spell(offset.amount()));
  }

  private static String spell(long millis) {
    Map.Entry<String, Duration> unit =
        UNITS.stream()
            .filter(each -> millis % each.getValue().toMillis() == 0)
            .findFirst()
            .orElseThrow();
    long count = millis / unit.getValue().toMillis();
    return count + " " + unit.getKey() + (count == 1 ? "" : "S");
  }

  /** A size or a zone may not fit the schema's ticks. */
  private static Optional<BoundQuery> bind(String sql, Schema schema) {
    try {
      return Optional.of(Binder.bind(Sql.parseQuery("query", sql), List.of(schema)));
    } catch (InvalidInputException e) {
      return Optional.empty();
    }
  }
}
