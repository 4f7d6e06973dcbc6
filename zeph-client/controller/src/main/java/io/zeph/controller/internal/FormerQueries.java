package io.zeph.controller.internal;

import io.zeph.controller.FormerQueryInfo;
import io.zeph.controller.QueryInfo;
import io.zeph.controller.internal.budget.ReleasePurpose;
import io.zeph.controller.internal.budget.ReleaseRun;
import io.zeph.controller.internal.budget.Track;
import io.zeph.controller.internal.owner.EnrolmentRules;
import io.zeph.controller.internal.owner.OwnedStream;
import io.zeph.controller.internal.owner.StreamState;
import io.zeph.party.internal.plan.ByProtocol;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.internal.plan.AttributeBudget;
import io.zeph.shared.internal.plan.PolicyCheck;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.policy.Choice;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.schema.Budget;
import io.zeph.shared.internal.schema.OptionKind;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Explains why queries no longer list a stream. Their plans are gone, so it compares what the
 * ledger kept of their last release with the present policy.
 *
 * @param listing the queries that do list the stream
 */
record FormerQueries(
    PartyContext context,
    ByProtocol<EnrolmentRules> protocols,
    OwnedStream stream,
    List<QueryInfo> listing) {
  private record LastRelease(ReleasePurpose purpose, ReleaseRun run) {

    /** The choices that its query would meet, for the attributes that it reads. */
    Map<String, Choice> choicesIn(Policy policy) {
      Map<String, Choice> chosen =
          new HashMap<>(PolicyCheck.choicesFor(purpose.series().scope(), policy));
      chosen.keySet().retainAll(purpose.attributes());
      return chosen;
    }
  }

  private static final Comparator<LastRelease> LATEST_LAST =
      Comparator.comparing(
          LastRelease::run,
          Comparator.comparingLong(ReleaseRun::lastAt).thenComparingLong(ReleaseRun::until));

  /** The most recent first. */
  List<FormerQueryInfo> list() {
    // A late window or a repair is released last, but is not where its query ended.
    Map<ReleasePurpose.Series, LastRelease> bySeries = new HashMap<>();
    for (Track track : stream.owner().account().tracksOf(stream.name())) {
      for (ReleaseRun run : track.runs()) {
        bySeries.merge(
            track.purpose().series(),
            new LastRelease(track.purpose(), run),
            (one, other) -> one.run().until() > other.run().until() ? one : other);
      }
    }
    Map<String, LastRelease> byQuery = new HashMap<>();
    bySeries.forEach(
        (series, last) -> byQuery.merge(series.query(), last, BinaryOperator.maxBy(LATEST_LAST)));
    listing.forEach(query -> byQuery.remove(query.query()));
    return byQuery.values().stream()
        .map(this::describe)
        .sorted(
            Comparator.comparing(FormerQueryInfo::lastUntil)
                .reversed()
                .thenComparing(FormerQueryInfo::query))
        .toList();
  }

  private FormerQueryInfo describe(LastRelease last) {
    Refusal refusal = refusal(last);
    String holder = refusal == null ? holder(last) : null;
    if (holder != null) {
      refusal = Refusal.ATTRIBUTE_IN_USE;
    }
    String otherwise = hasOtherTerms(last) ? "terms_changed" : null;
    return new FormerQueryInfo(
        last.purpose().series().service(),
        last.purpose().series().query(),
        last.purpose().attributes(),
        Instant.ofEpochMilli(last.run().until()),
        refusal == null ? otherwise : refusal.code(),
        holder);
  }

  private @Nullable Refusal refusal(LastRelease last) {
    Policy policy = policy();
    if (stream.isSuspended()) {
      return Refusal.SUSPENDED;
    }
    if (!stream.owner().isCertified(context)) {
      return Refusal.CERTIFICATE_INVALID;
    }
    if (policy.service() != null && !policy.service().equals(last.purpose().series().service())) {
      return Refusal.WRONG_SERVICE;
    }
    if (context.now() < policy.validFromMillis() || context.now() >= policy.validUntilMillis()) {
      return Refusal.OUTSIDE_VALIDITY;
    }
    Map<String, Choice> chosen = last.choicesIn(policy);
    for (String attribute : last.purpose().attributes()) {
      Choice choice = chosen.get(attribute);
      Refusal refusal = choice == null ? Refusal.ATTRIBUTE_PRIVATE : refusal(last, choice);
      if (refusal != null) {
        return refusal;
      }
    }
    return null;
  }

  private @Nullable Refusal refusal(LastRelease last, Choice choice) {
    // The query may well go on under two-server, where no controller sees it.
    if (!protocols.of(choice.protocol()).isAnsweredByController()) {
      return Refusal.REPORTED_BY_DEVICE;
    }
    ReleasePurpose.Series series = last.purpose().series();
    Refusal refusal =
        PolicyCheck.ofChoice(
            series.scope(), series.windows(), series.epsilonMicros(), choice.protocol(), choice);
    if (refusal != null) {
      return refusal;
    }
    if (choice.clients() > last.run().mostOwners()) {
      return Refusal.FLOOR_TOO_LOW;
    }
    Budget budget = choice.budget();
    if (budget == null) {
      return null;
    }
    AttributeBudget own = new AttributeBudget(series.schema(), choice.attribute(), budget);
    long left = stream.owner().account().remaining(own, own.periodAt(context.now()));
    return left < series.epsilonMicros() ? Refusal.BUDGET_EXHAUSTED : null;
  }

  /** The query that uses up the time of one of these attributes, which only one can at once. */
  private @Nullable String holder(LastRelease last) {
    List<String> exclusive =
        last.choicesIn(policy()).values().stream()
            .filter(choice -> choice.kind() != OptionKind.PUBLIC && choice.budget() == null)
            .map(Choice::attribute)
            .toList();
    Set<String> twoOptions = policy().attributesWithTwoOptions();
    return listing.stream()
        .filter(query -> query.refusal() == null)
        .filter(
            query ->
                query.attributes().stream()
                    .filter(exclusive::contains)
                    .anyMatch(name -> query.epsilon().signum() == 0 || !twoOptions.contains(name)))
        .map(QueryInfo::query)
        .findFirst()
        .orElse(null);
  }

  private boolean hasOtherTerms(LastRelease last) {
    StreamState state = stream.state();
    Policy now = policy();
    return state.policies().stream()
        .filter(dated -> dated.since() <= last.run().lastAt())
        .reduce((earlier, later) -> later)
        .map(StreamState.DatedPolicy::policy)
        .filter(then -> Objects.equals(then.recipient(), now.recipient()))
        .filter(then -> now.trustees().containsAll(then.trustees()))
        .filter(then -> last.choicesIn(then).equals(last.choicesIn(now)))
        .filter(then -> state.metadataAt(last.run().until() - 1).equals(state.metadata()))
        .isEmpty();
  }

  private Policy policy() {
    return stream.state().policy().policy();
  }
}
