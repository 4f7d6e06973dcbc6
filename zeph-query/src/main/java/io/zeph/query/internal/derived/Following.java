package io.zeph.query.internal.derived;

import io.zeph.query.internal.result.Fields;
import io.zeph.query.internal.result.OutputField;
import io.zeph.query.internal.result.ShownSeries;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.plan.Disclosure;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Whether a query of a schema can be answered from the totals behind another's rows.
 *
 * @param obstacle why not, as a clause in which "it" is the source; otherwise empty
 */
public record Following(Kind kind, String obstacle) {
  public enum Kind {

    /** The rows are those that the query asks for, over the source's streams. */
    SAME,

    /**
     * The source has noise that the query does not ask for, or may have other streams, or is the
     * very same query. That is better than a refusal, but not than a run of its own.
     */
    SUBSTITUTE,
    NONE
  }

  /** Takes the start of the query's windows, since a zone's borders depend on the time. */
  public static Following of(BoundQuery query, BoundQuery source, long fromMillis) {
    Optional<String> obstacle =
        ofKinds(query, source)
            .or(() -> ofTotals(query, source))
            .or(() -> ofGroups(query, source))
            .or(
                () ->
                    unless(
                        query.windows().step().isMadeOf(source.windows().step(), fromMillis),
                        "its windows do not add up to these"));
    boolean same =
        query.disclosure().noisy() == source.disclosure().noisy()
            && query.disclosure().scope() == source.disclosure().scope()
            && query.upperBound() == source.upperBound();
    return obstacle
        .map(why -> new Following(Kind.NONE, why))
        .orElse(new Following(same && !repeats(query, source) ? Kind.SAME : Kind.SUBSTITUTE, ""));
  }

  /**
   * A copy asks nothing new of the totals, so it is after streams or time that the source lacks.
   */
  private static boolean repeats(BoundQuery query, BoundQuery source) {
    return query.outputs().equals(source.outputs())
        && query.windows().equals(source.windows())
        && query.filter().equals(source.filter())
        && !query.projection().hasHaving();
  }

  /** The attributes whose values a query's rows show. */
  static Set<String> labelsOf(BoundQuery query) {
    return attributesOf(query.outputs());
  }

  static Set<String> attributesOf(List<OutputField> fields) {
    return fields.stream()
        .filter(OutputField.Label.class::isInstance)
        .map(field -> ((OutputField.Label) field).attribute())
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  private static Optional<String> ofKinds(BoundQuery query, BoundQuery source) {
    Disclosure wanted = query.disclosure();
    Disclosure given = source.disclosure();
    return unless(wanted.schema().equals(given.schema()), "it reads another schema")
        .or(
            () ->
                unless(
                    wanted.scope() != Disclosure.Scope.EVENTS
                        && given.scope() != Disclosure.Scope.EVENTS,
                    "single readings have no totals"))
        .or(
            () ->
                unless(
                    wanted.invocation() == null && given.invocation() == null,
                    "a proved function has no totals"))
        .or(() -> unless(source.recipient() == null, "its rows are sealed"))
        .or(() -> unless(query.recipient() == null, "rows for a RECIPIENT are never derived"))
        .or(
            () ->
                query.outputs().stream()
                    .map(OutputField::name)
                    .filter(Fields.fixed(given.scope(), given.noisy())::contains)
                    .findFirst()
                    .map(
                        name ->
                            "rows that are derived from it have a field " + name + " of their own"))
        .or(
            () ->
                unless(
                    !source.projection().hasHaving(),
                    "its HAVING keeps some totals from being published"))
        .or(
            () ->
                unless(
                    !wanted.noisy() || wanted.epsilonMicros() == given.epsilonMicros(),
                    "it does not have this EPSILON"))
        .or(
            () ->
                unless(
                    !Condition.choosesExactTotalById(wanted, query.filter()),
                    "an exact total cannot choose its streams by STREAM_ID"));
  }

  private static Optional<String> ofTotals(BoundQuery query, BoundQuery source) {
    ShownSeries shown = source.projection().shownSeries();
    return query.projection().sources().stream()
        .filter(field -> !field.series().stream().allMatch(shown::gives))
        .findFirst()
        .map(field -> "its rows do not have the totals for " + field.name());
  }

  private static Optional<String> ofGroups(BoundQuery query, BoundQuery source) {
    Set<String> shown = labelsOf(source);
    boolean perStream = query.disclosure().scope() == Disclosure.Scope.STREAM;
    boolean sameGroups =
        query.disclosure().scope() == source.disclosure().scope()
            && query.groupBy().containsAll(source.groupBy());
    Condition selected =
        new Condition.All(List.of(source.filter(), Filters.on(shown, query.filter())));
    return unless(!perStream || sameGroups, "it has no rows for single streams")
        .or(
            () ->
                Stream.concat(
                        attributesOf(query.projection().sources()).stream(),
                        query.groupBy().stream())
                    .filter(each -> !shown.contains(each))
                    .findFirst()
                    .map(each -> "its rows do not show " + each))
        .or(
            () ->
                unless(
                    source.disclosure().pseudonyms().containsAll(query.disclosure().pseudonyms()),
                    "its rows do not have that PSEUDONYM"))
        .or(
            () ->
                unless(
                    Filters.implies(query.filter(), source.filter()),
                    "its WHERE leaves out streams that this one selects"))
        .or(
            () ->
                unless(
                    Filters.implies(selected, query.filter()),
                    "this WHERE does not choose whole groups of it"))
        .or(
            () ->
                unless(
                    query.upperBound() == Integer.MAX_VALUE
                        || (sameGroups && query.upperBound() >= source.upperBound()),
                    "it takes more streams than BETWEEN allows"));
  }

  private static Optional<String> unless(boolean holds, String obstacle) {
    return holds ? Optional.empty() : Optional.of(obstacle);
  }
}
