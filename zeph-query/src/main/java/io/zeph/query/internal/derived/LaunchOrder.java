package io.zeph.query.internal.derived;

import io.zeph.query.internal.sql.Bound;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.query.internal.sql.RowQuery;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Orders queries that are launched together, so that the finest feeds the rest. */
public final class LaunchOrder {

  /**
   * One launch.
   *
   * @param source the query that it is derived from, or null if it asks controllers itself
   * @param substitute whether the policy manager takes that source only if the query cannot run by
   *     itself, as {@link Following.Kind#SUBSTITUTE} says
   */
  public record Step(Bound query, @Nullable Bound source, boolean substitute) {}

  private LaunchOrder() {}

  /**
   * Each source comes before the queries that it feeds, and otherwise the order stays. A source
   * must then run for all of their time.
   *
   * @param queries with the source of each that names one in its FROM clause before it
   * @param fromMillis when they begin
   */
  public static List<Step> of(List<? extends Bound> queries, long fromMillis) {
    List<BoundQuery> ofSchemas =
        queries.stream().filter(BoundQuery.class::isInstance).map(Bound::base).toList();
    BiFunction<BoundQuery, BoundQuery, Following.Kind> kind =
        (query, source) ->
            query.derivable() && covers(source, query)
                ? Following.of(query, source, fromMillis).kind()
                : Following.Kind.NONE;
    BiPredicate<BoundQuery, BoundQuery> follows =
        (query, source) -> kind.apply(query, source) != Following.Kind.NONE;
    // Following is transitive, so a query that more others follow from is never the coarser one.
    List<Long> followers =
        ofSchemas.stream()
            .map(
                source ->
                    ofSchemas.stream()
                        .filter(query -> query.equals(source) || follows.test(query, source))
                        .count())
            .toList();
    List<BoundQuery> roots = new ArrayList<>();
    List<Step> derived = new ArrayList<>();
    for (int index :
        IntStream.range(0, ofSchemas.size())
            .boxed()
            .sorted(Comparator.comparing(at -> -followers.get(at)))
            .toList()) {
      BoundQuery query = ofSchemas.get(index);
      roots.stream()
          .filter(root -> follows.test(query, root))
          .min(Comparator.comparing(root -> kind.apply(query, root)))
          .ifPresentOrElse(
              root ->
                  derived.add(
                      new Step(query, root, kind.apply(query, root) == Following.Kind.SUBSTITUTE)),
              () -> roots.add(query));
    }
    Stream<Step> ofRows =
        queries.stream()
            .filter(RowQuery.class::isInstance)
            .map(query -> new Step(query, ((RowQuery) query).source(), false));
    Comparator<Step> asGiven = Comparator.comparing(step -> ofSchemas.indexOf(step.query().base()));
    return Stream.of(
            roots.stream().map(root -> new Step(root, null, false)).sorted(asGiven),
            derived.stream().sorted(asGiven),
            ofRows)
        .flatMap(steps -> steps)
        .toList();
  }

  /** Whether a source's START_TIME and END_TIME leave it all of a query's time. */
  private static boolean covers(BoundQuery source, BoundQuery query) {
    return Objects.requireNonNullElse(source.startMillis(), 0L)
            <= Objects.requireNonNullElse(query.startMillis(), 0L)
        && Objects.requireNonNullElse(source.endMillis(), Long.MAX_VALUE)
            >= Objects.requireNonNullElse(query.endMillis(), Long.MAX_VALUE);
  }
}
