package io.zeph.controller.internal.plan;

import io.zeph.controller.internal.budget.Account;
import io.zeph.controller.internal.budget.ReleasePurpose;
import io.zeph.controller.internal.owner.HostedOwner;
import io.zeph.controller.internal.owner.OwnedStream;
import io.zeph.controller.internal.owner.SchemaStore;
import io.zeph.controller.internal.owner.StreamState;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.party.internal.runtime.TimeBounds;
import io.zeph.shared.internal.plan.AttributeBudget;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Demands;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Distortion;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.PolicyCheck;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.schema.ProvedFunction;
import io.zeph.shared.internal.schema.Schema;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Checks a plan and one of its windows against the controller's own schema, policies, metadata and
 * ledger, under every protocol. It runs when a window is requested, and again before its token is
 * made.
 */
public final class PolicyEnforcer {

  /** Streams with the very same schema and policy, which are compared by identity. */
  record Likeness(Schema schema, Policy policy, boolean counted) {
    @Override
    @SuppressWarnings("ReferenceEquality") // Comparing by value would cost as much as the checks.
    public boolean equals(@Nullable Object other) {
      return other instanceof Likeness that
          && schema == that.schema
          && policy == that.policy
          && counted == that.counted;
    }

    @Override
    public int hashCode() {
      return System.identityHashCode(policy);
    }
  }

  private static final int CACHED_VERDICTS = 4096;

  private final PartyContext context;
  private final SchemaStore schemas;

  public PolicyEnforcer(PartyContext context, SchemaStore schemas) {
    this.context = context;
    this.schemas = schemas;
  }

  public Checked<ReleaseTerms> check(LocalMember member, int epoch, Window window) {
    Checked<ReleaseTerms> terms = checkConsent(member, epoch, window);
    return terms.isRefused() ? terms : checkLedger(terms.value(), window);
  }

  /** Only the checks of spent time and budget, for terms that have just passed the others. */
  public Checked<ReleaseTerms> checkLedger(ReleaseTerms terms, Window window) {
    Refusal refusal = ofLedger(terms.stream().owner(), terms, window);
    return refusal == null ? Checked.accept(terms) : Checked.refuse(refusal);
  }

  /** All checks but those of spent time and budget, for a window that has been paid for. */
  public Checked<ReleaseTerms> checkConsent(LocalMember member, int epoch, Window window) {
    OwnedStream stream = member.stream();

    if (stream.isSuspended()) {
      return Checked.refuse(Refusal.SUSPENDED);
    }
    if (epoch < 0 || epoch > stream.state().lastEpoch()) {
      return Checked.refuse(Refusal.INVALID_SEALS);
    }
    List<StreamState.DatedPolicy> policies = stream.state().policiesOver(window.start());
    Checked<ReleaseTerms> terms =
        terms(member, stream, epoch, policies, stream.state().metadataAt(window.start()));
    if (terms.isRefused()) {
      return terms;
    }
    Refusal refusal = ofWindow(member, terms.value(), policies, window);

    return refusal == null ? terms : Checked.refuse(refusal);
  }

  /** Why the stream stays out of a plan as things stand, or out of its next window, if it does. */
  public @Nullable Refusal preview(LocalMember member, OwnedStream stream) {
    if (stream.isSuspended()) {
      return Refusal.SUSPENDED;
    }
    StreamState state = stream.state();
    Checked<ReleaseTerms> terms =
        terms(member, stream, state.lastEpoch(), List.of(state.policy()), state.metadata());
    if (terms.isRefused()) {
      return terms.refusal();
    }
    if (isStillReported(terms.value(), context.now())) {
      return Refusal.REPORTED_BY_DEVICE;
    }
    Plan plan = member.plan().plan();
    if (!plan.disclosure().windows().hasKnownZone()) {
      return Refusal.TIME_ZONE_DIFFERS;
    }
    long deviceFrom =
        state.epochs().get(state.lastEpoch()).fromTick() * terms.value().schema().tickMillis();
    long from = Math.max(context.now(), Math.max(deviceFrom, plan.fromMillis()));
    if (from >= Math.min(plan.untilMillis(), TimeBounds.END_OF_TIME)) {
      return null;
    }
    Window next = plan.disclosure().windows().firstFrom(from);
    return plan.covers(next) ? check(member, state.lastEpoch(), next).refused() : null;
  }

  /** A replaced two-server device may send the same readings, for as long as they can open. */
  private static boolean isStillReported(ReleaseTerms terms, long millis) {
    return terms.epoch() > 0
        && millis
            < terms.stream().state().reportedBeforeUntil(terms.epoch(), terms.map().sources());
  }

  private Checked<ReleaseTerms> terms(
      LocalMember member,
      OwnedStream stream,
      int epoch,
      List<StreamState.DatedPolicy> policies,
      Map<String, String> metadata) {
    Refusal fault = ofMember(member, stream, stream.state().epochs().get(epoch), metadata);
    if (fault != null) {
      return Checked.refuse(fault);
    }
    Schema schema = schemas.of(stream.state(), epoch);
    Checked<OutputMap> map = member.plan().map(schema);
    if (map.isRefused()) {
      return Checked.refuse(map.refusal());
    }
    StreamState.Reporting reporting = stream.state().epochs().get(epoch).reporting();
    if (reporting != null
        && !Collections.disjoint(reporting.terms().attributes(), map.value().sources())) {
      return Checked.refuse(Refusal.REPORTED_BY_DEVICE);
    }
    Checked<ReleaseTerms.Shared> verdict = cachedVerdict(member, schema, map.value(), policies);
    if (verdict.isRefused()) {
      return Checked.refuse(verdict.refusal());
    }
    ReleaseTerms.Shared shared = verdict.value();
    return shared.shifted() && !stream.state().epochs().get(epoch).provesCounts()
        ? Checked.refuse(Refusal.COUNTS_UNPROVED)
        : Checked.accept(new ReleaseTerms(stream, epoch, shared));
  }

  private static Checked<ReleaseTerms.Shared> cachedVerdict(
      LocalMember member, Schema schema, OutputMap map, List<StreamState.DatedPolicy> policies) {
    if (policies.size() != 1) {
      return verdict(member, schema, map, policies);
    }
    Map<Likeness, Checked<ReleaseTerms.Shared>> verdicts = member.plan().verdicts;
    Likeness likeness = new Likeness(schema, policies.get(0).policy(), member.counted());
    Checked<ReleaseTerms.Shared> verdict = verdicts.get(likeness);
    if (verdict == null) {
      if (verdicts.size() > CACHED_VERDICTS) {
        verdicts.clear();
      }
      verdict = verdict(member, schema, map, policies);
      verdicts.put(likeness, verdict);
    }
    return verdict;
  }

  /** It reads nothing of a stream but its policies, the last of which is the present one. */
  private static Checked<ReleaseTerms.Shared> verdict(
      LocalMember member, Schema schema, OutputMap map, List<StreamState.DatedPolicy> policies) {
    Checked<Demands> present = demands(member, map, member.stream().state().policy().policy());
    if (present.isRefused()) {
      return Checked.refuse(present.refusal());
    }
    List<Checked<Demands>> all =
        policies.stream().map(dated -> demands(member, map, dated.policy())).toList();
    if (all.isEmpty() || all.stream().anyMatch(Checked::isRefused)) {
      return Checked.refuse(Refusal.BACKFILL_NOT_ALLOWED);
    }
    // A public stream hides nobody. Peers cannot see its policy, so it must itself refuse to be
    // counted. Time that began under a stricter policy is not public.
    if (member.counted() && !all.get(0).value().counted()) {
      return Checked.refuse(
          present.value().counted() ? Refusal.BACKFILL_NOT_ALLOWED : Refusal.INVALID_ROSTER);
    }
    // The server expects no holder bit of a public stream, so one would open too small a cell.
    // Leaving the bit out would show a server that lies whether the stream had a value.
    if (!member.counted()
        && member.plan().plan().holderBits() > 0
        && all.stream().anyMatch(each -> each.value().counted())) {
      return Checked.refuse(Refusal.INVALID_ROSTER);
    }
    return Checked.accept(
        strictest(member, schema, map, policies, all.stream().map(Checked::value).toList()));
  }

  private static @Nullable Refusal ofMember(
      LocalMember member,
      OwnedStream stream,
      StreamState.Epoch epoch,
      Map<String, String> metadata) {
    HeldPlan held = member.plan();
    Disclosure disclosure = held.plan().disclosure();
    if (held.fault() != null) {
      return held.fault();
    }

    if (!held.isListedForItsOwner(member)) {
      return Refusal.INVALID_ROSTER;
    }
    if (!held.plan().filter().matches(stream.name(), metadata)) {
      return Refusal.METADATA_MISMATCH;
    }
    if (disclosure.noisy() && held.ownerHasOtherStreams(member)) {
      return Refusal.ONE_STREAM_PER_OWNER;
    }
    if (disclosure.noisy() && epoch.perEvent()) {
      return Refusal.REVEALS_EVENT_COUNT;
    }
    return null;
  }

  private static Checked<Demands> demands(LocalMember member, OutputMap map, Policy policy) {
    Plan plan = member.plan().plan();
    Checked<Demands> demands = PolicyCheck.of(map, plan.service(), plan.protocol(), policy);
    if (demands.isRefused()) {
      return demands;
    }
    List<String> trustees = member.plan().trusteeNames().orElse(null);
    return PolicyCheck.ofParties(policy, demands.value(), trustees, plan.recipient())
        .or(() -> demands.value().check(plan, member.plan().countedOwners()))
        .map(Checked::<Demands>refuse)
        .orElse(demands);
  }

  private static ReleaseTerms.Shared strictest(
      LocalMember member,
      Schema schema,
      OutputMap map,
      List<StreamState.DatedPolicy> policies,
      List<Demands> all) {
    Set<String> exclusive = new TreeSet<>();
    Set<String> twoOptions = new TreeSet<>(map.sources());
    Set<AttributeBudget> budgets = new LinkedHashSet<>();
    Set<Distortion> distortions = new LinkedHashSet<>();
    for (Demands demands : all) {
      exclusive.addAll(demands.exclusive());
      twoOptions.retainAll(demands.twoOptions());
      distortions.addAll(demands.distortions());
      demands
          .budgets()
          .forEach((name, limit) -> budgets.add(new AttributeBudget(schema.name(), name, limit)));
    }
    boolean holdsCells = member.plan().plan().holderBits() > 0 && !exclusive.isEmpty();
    ReleasePurpose purpose =
        new ReleasePurpose(
            member.plan().series(),
            List.copyOf(exclusive),
            budgets.stream().map(AttributeBudget::attribute).distinct().sorted().toList(),
            List.copyOf(map.sources()),
            member.plan().isOfPopulation()
                && (member.counted() || holdsCells)
                && member.plan().plan().floor() > 0,
            List.copyOf(twoOptions),
            map.function().map(ProvedFunction::name).orElse(null));
    return new ReleaseTerms.Shared(
        schema,
        map,
        member.plan().columns(schema),
        purpose,
        List.copyOf(budgets),
        List.copyOf(distortions),
        distortions.stream().anyMatch(each -> each.shifts(map)),
        exclusive.containsAll(map.sources()),
        new WindowVerdict(map, policies.stream().map(StreamState.DatedPolicy::policy).toList()));
  }

  private @Nullable Refusal ofWindow(
      LocalMember member,
      ReleaseTerms terms,
      List<StreamState.DatedPolicy> policies,
      Window window) {
    Plan plan = member.plan().plan();
    Refusal uncovered = member.plan().covers(window) ? null : ofUncovered(member, window);
    if (uncovered != null) {
      return uncovered;
    }
    long tick = terms.schema().tickMillis();
    StreamState state = terms.stream().state();
    if (!state.epochHolds(terms.epoch(), window.start() / tick, window.end() / tick)) {
      return Refusal.INVALID_SEALS;
    }
    if (isStillReported(terms, window.start())) {
      return Refusal.REPORTED_BY_DEVICE;
    }
    StreamState.Epoch epoch = state.epochs().get(terms.epoch());
    if (epoch.inherited()) {
      return Refusal.BEFORE_MOVE;
    }
    if (!epoch.rawAttributes().containsAll(plan.disclosure().rawAttributes())) {
      return Refusal.SCHEMA_MISMATCH;
    }
    // The size of a raw payload tells the number of events too.
    if (!terms.budgets().isEmpty() && !epoch.rawAttributes().isEmpty()) {
      return Refusal.REVEALS_EVENT_COUNT;
    }
    Refusal refusal = terms.shared.windows().refusalOf(window);
    if (refusal != null) {
      return refusal;
    }
    if (member.counted() && turnsPublicIn(member, terms.map(), policies, window)) {
      return Refusal.INVALID_ROSTER;
    }
    if (!member.plan().trusteesAreCertified()) {
      return Refusal.NO_TRUSTED_TRUSTEE;
    }
    boolean certified = member.owner().isCertified(context) && context.isCurrent(context.service());
    return certified ? null : Refusal.CERTIFICATE_INVALID;
  }

  /**
   * A bridge must start where the stream's last window ended, which was a border by this party's
   * data of that day.
   */
  private static @Nullable Refusal ofUncovered(LocalMember member, Window window) {
    Plan plan = member.plan().plan();
    if (window.start() < 0 || window.start() >= TimeBounds.END_OF_TIME) {
      return Refusal.INVALID_WINDOW;
    }
    Window justBefore = new Window(window.start() - 1, window.start());
    return plan.bridges(window)
            && member
                .owner()
                .account()
                .hasAnswered(member.stream().name(), member.plan().series(), justBefore)
        ? null
        : plan.refusalOfUncovered(window);
  }

  /** The rest of such a window is public, so the stream would hide the others only in part. */
  private static boolean turnsPublicIn(
      LocalMember member, OutputMap map, List<StreamState.DatedPolicy> policies, Window window) {
    return policies.size() > 1
        && policies.stream()
            .skip(1)
            .filter(later -> later.since() < window.end())
            .anyMatch(later -> !demands(member, map, later.policy()).value().counted());
  }

  private static @Nullable Refusal ofLedger(HostedOwner owner, ReleaseTerms terms, Window window) {
    Account account = owner.account();
    ReleasePurpose purpose = terms.purpose();
    if (account.mayHaveForgotten(window)) {
      return Refusal.BEFORE_RESTORE;
    }
    if (account.isSpent(terms.stream().name(), purpose, window)) {
      return Refusal.INTERVAL_SPENT;
    }
    if (account.hasAnswered(terms.stream().name(), purpose.series(), window)) {
      return Refusal.ALREADY_ANSWERED;
    }
    for (AttributeBudget budget : terms.budgets()) {
      for (Window period : budget.periodsOf(window)) {
        if (account.remaining(budget, period) < purpose.series().epsilonMicros()
            || owner.hasLeased(budget, period)) {
          return Refusal.BUDGET_EXHAUSTED;
        }
      }
    }
    return null;
  }
}
