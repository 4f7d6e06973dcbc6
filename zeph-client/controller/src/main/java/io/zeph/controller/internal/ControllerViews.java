package io.zeph.controller.internal;

import io.zeph.controller.BudgetInfo;
import io.zeph.controller.FormerQueryInfo;
import io.zeph.controller.OwnerInfo;
import io.zeph.controller.PolicyInfo;
import io.zeph.controller.QueryInfo;
import io.zeph.controller.ReleaseInfo;
import io.zeph.controller.SchemaInfo;
import io.zeph.controller.StreamInfo;
import io.zeph.controller.internal.budget.Account;
import io.zeph.controller.internal.budget.ReleasePurpose;
import io.zeph.controller.internal.budget.ReleaseRun;
import io.zeph.controller.internal.budget.Track;
import io.zeph.controller.internal.owner.EnrolmentRules;
import io.zeph.controller.internal.owner.HostedOwner;
import io.zeph.controller.internal.owner.OwnedStream;
import io.zeph.controller.internal.owner.OwnerStore;
import io.zeph.controller.internal.owner.Rejections;
import io.zeph.controller.internal.owner.SchemaStore;
import io.zeph.controller.internal.owner.StreamState;
import io.zeph.controller.internal.plan.ControllerPlans;
import io.zeph.controller.internal.plan.LocalMember;
import io.zeph.controller.internal.plan.PolicyEnforcer;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.party.internal.plan.ByProtocol;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.internal.plan.AttributeBudget;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.policy.Choice;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.schema.Budget;
import io.zeph.shared.internal.schema.ProvedFunction;
import io.zeph.shared.internal.text.RecipientText;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** Describes owners and their streams in the terms of the public API. It shows no secret. */
public final class ControllerViews {
  /** Each group counts its own generations, and a stream can move between groups. */
  private static final Comparator<LocalMember> NEWEST_LAST =
      Comparator.comparing(
          member -> member.plan().plan(),
          Comparator.comparingLong(Plan::fromMillis).thenComparingLong(Plan::generation));

  private final PartyContext context;
  private final SchemaStore schemas;
  private final OwnerStore owners;
  private final ControllerPlans plans;
  private final PolicyEnforcer enforcer;
  private final ByProtocol<EnrolmentRules> protocols;

  ControllerViews(
      PartyContext context,
      SchemaStore schemas,
      OwnerStore owners,
      ControllerPlans plans,
      PolicyEnforcer enforcer,
      ByProtocol<EnrolmentRules> protocols) {
    this.context = context;
    this.schemas = schemas;
    this.owners = owners;
    this.plans = plans;
    this.enforcer = enforcer;
    this.protocols = protocols;
  }

  public List<SchemaInfo> schemas() {
    return schemas.list();
  }

  public List<OwnerInfo> owners() {
    return owners.all().stream().map(this::describe).toList();
  }

  public List<OwnerInfo> ownersAfter(String after, int limit) {
    return owners.after(after).stream().limit(limit).map(this::describe).toList();
  }

  public List<StreamInfo> streamsAfter(String after, int limit) {
    return owners.streamsAfter(after, limit).stream().map(this::describe).toList();
  }

  public NavigableMap<String, String> certificatesToRenew(String after, int limit) {
    NavigableMap<String, String> due = new TreeMap<>();
    owners.after(after).stream()
        .filter(owner -> owner.isDueForRenewal(context))
        .limit(limit)
        .forEach(
            owner ->
                due.put(
                    owner.name(),
                    Pem.encodeCertificate(
                        Objects.requireNonNull(owner.certificate(context.ledger())))));
    return due;
  }

  public Optional<OwnerInfo> owner(String name) {
    return owners.find(name).map(this::describe);
  }

  public String certificateRequest(String owner) {
    return owners.owner(owner).certificateRequest();
  }

  public List<StreamInfo> streams(String owner) {
    return owners.owner(owner).streams().stream().map(this::describe).toList();
  }

  public Optional<StreamInfo> stream(String id) {
    return owners.findStream(id).map(this::describe);
  }

  public PolicyInfo policy(String stream) {
    StreamState.DatedPolicy dated = owners.stream(stream).state().policy();
    Policy policy = dated.policy();
    return new PolicyInfo(
        dated.yaml(),
        Instant.ofEpochMilli(dated.since()),
        policy.backfill(),
        policy.service(),
        unless(0, policy.validFromMillis()),
        unless(Long.MAX_VALUE, policy.validUntilMillis()),
        describe(policy.choices()),
        policy.trustees(),
        spelling(policy.recipient()),
        describe(earlierChoices(owners.stream(stream).state().policies())));
  }

  private static List<Choice> earlierChoices(List<StreamState.DatedPolicy> policies) {
    Map<List<String>, Choice> latest = new LinkedHashMap<>();
    for (int i = policies.size() - 2; i >= 0; i--) {
      for (Choice choice : policies.get(i).policy().choices()) {
        latest.putIfAbsent(List.of(choice.attribute(), choice.option()), choice);
      }
    }
    return List.copyOf(latest.values());
  }

  public List<BudgetInfo> budgets(String owner, long at) {
    List<BudgetInfo> budgets = new ArrayList<>();
    for (OwnedStream stream : owners.owner(owner).streams()) {
      for (Choice choice : stream.state().policy().policy().choices()) {
        Budget budget = choice.budget();
        if (budget != null && protocols.of(choice.protocol()).isAnsweredByController()) {
          budgets.add(
              describe(
                  stream,
                  new AttributeBudget(stream.state().schema(), choice.attribute(), budget),
                  at));
        }
      }
    }
    return budgets;
  }

  public List<ReleaseInfo> releases(String owner) {
    return owners.owner(owner).account().tracks().stream()
        .flatMap(track -> track.runs().stream().map(run -> describe(track, run)))
        .sorted(Comparator.comparing(ReleaseInfo::from))
        .toList();
  }

  /** Leaves out repairs, and plans that linger only for their late windows. */
  public List<QueryInfo> queries(String name) {
    OwnedStream stream = owners.stream(name);
    Map<String, LocalMember> newest = new TreeMap<>();
    for (LocalMember member : plans.membersOf(stream)) {
      if (isCurrent(member)) {
        newest.merge(member.plan().plan().query(), member, BinaryOperator.maxBy(NEWEST_LAST));
      }
    }
    return newest.values().stream().map(member -> describe(member, stream)).toList();
  }

  public List<FormerQueryInfo> formerQueries(String name) {
    return new FormerQueries(context, protocols, owners.stream(name), queries(name)).list();
  }

  private boolean isCurrent(LocalMember member) {
    Plan plan = member.plan().plan();
    // A query of the past is listed until its first release, and as a former query from then on.
    boolean over =
        Math.max(0, plan.fromMillis()) < plan.untilMillis()
            && plan.untilMillis() <= context.now()
            && member.hasAnswered(new Window(Math.max(0, plan.fromMillis()), plan.untilMillis()));
    return !plan.isRepair() && !over && !plans.isSuperseded(plan);
  }

  private OwnerInfo describe(HostedOwner owner) {
    Bytes certificate = owner.certificate(context.ledger());
    return new OwnerInfo(
        owner.name(),
        owner.id().hex(),
        certificate == null ? null : Trust.parseUnverified(certificate).notAfter(),
        owner.isCertified(context),
        unless(Long.MIN_VALUE, owner.account().restoredAt()),
        owner.streams().stream().map(OwnedStream::name).toList());
  }

  private StreamInfo describe(OwnedStream stream) {
    StreamState state = stream.state();
    List<StreamInfo.Device> devices = new ArrayList<>();
    for (StreamState.Epoch epoch : state.epochs()) {
      long from = epoch.fromTick() * schemas.of(state, 0).tickMillis();
      devices.add(
          new StreamInfo.Device(
              devices.size(),
              Instant.ofEpochMilli(from),
              epoch.schemaVersion(),
              epoch.rawAttributes(),
              epoch.perEvent(),
              describe(epoch.reporting())));
    }
    return new StreamInfo(
        stream.name(),
        stream.owner().name(),
        state.schema(),
        state.metadata(),
        List.copyOf(devices),
        state.lacksProvedCounts()
            || protocols.all().stream().anyMatch(rules -> rules.needsNewCredentials(state)),
        stream.isSuspended(),
        Rejections.of(context, stream));
  }

  private static StreamInfo.@Nullable Reporting describe(
      StreamState.@Nullable Reporting reporting) {
    return reporting == null
        ? null
        : new StreamInfo.Reporting(
            reporting.lightServerName(),
            describe(reporting.terms().choices()),
            Instant.ofEpochMilli(reporting.fromMillis()),
            unless(Long.MAX_VALUE, reporting.untilMillis()));
  }

  private static List<PolicyInfo.AttributeChoice> describe(List<Choice> choices) {
    return choices.stream()
        .map(
            choice ->
                new PolicyInfo.AttributeChoice(
                    choice.attribute(),
                    choice.option(),
                    choice.kind().spelling(),
                    choice.protocol().spelling(),
                    choice.clients(),
                    Duration.ofMillis(choice.window().meanMillis()),
                    choice.window().toString()))
        .toList();
  }

  private static BudgetInfo describe(OwnedStream stream, AttributeBudget budget, long at) {
    Account account = stream.owner().account();
    Window period = budget.periodAt(at);
    boolean renews = budget.limit().renews();
    return new BudgetInfo(
        stream.name(),
        budget.attribute(),
        renews ? Instant.ofEpochMilli(period.start()) : null,
        renews ? Instant.ofEpochMilli(period.end()) : null,
        Budget.epsilon(budget.limit().epsilonMicros()),
        Budget.epsilon(account.charged(budget, period)),
        Budget.epsilon(account.remaining(budget, period)));
  }

  private static ReleaseInfo describe(Track track, ReleaseRun run) {
    ReleasePurpose.Series series = track.purpose().series();
    return new ReleaseInfo(
        track.stream(),
        series.service(),
        series.query(),
        spelling(series.scope()),
        track.purpose().attributes(),
        Instant.ofEpochMilli(run.from()),
        Instant.ofEpochMilli(run.until()),
        run.windows(),
        Budget.epsilon(series.epsilonMicros()),
        run.leastOwners(),
        run.mostOwners(),
        Instant.ofEpochMilli(run.lastAt()),
        track.purpose().function());
  }

  private QueryInfo describe(LocalMember member, OwnedStream stream) {
    Plan plan = member.plan().plan();
    Disclosure disclosure = plan.disclosure();
    OutputMap map =
        OutputMap.resolve(disclosure, schemas.latest(stream.state().schema())).accepted();
    Refusal refusal = enforcer.preview(member, stream);
    return new QueryInfo(
        plan.service(),
        plan.query(),
        spelling(disclosure.scope()),
        map == null ? List.of() : List.copyOf(map.sources()),
        Duration.ofMillis(disclosure.windows().size().meanMillis()),
        Budget.epsilon(disclosure.epsilonMicros()),
        plan.floor(),
        plan.rosterSize(),
        refusal == null ? null : refusal.code(),
        member.plan().trusteeNames().orElse(List.of()),
        spelling(plan.recipient()),
        disclosure.windows().size().toString(),
        map == null ? null : map.function().map(ProvedFunction::name).orElse(null));
  }

  private static String spelling(Disclosure.Scope scope) {
    return scope.name().toLowerCase(Locale.ROOT);
  }

  private static @Nullable String spelling(@Nullable PublicKeys recipient) {
    return recipient == null ? null : RecipientText.format(recipient);
  }

  private static @Nullable Instant unless(long never, long millis) {
    return millis == never ? null : Instant.ofEpochMilli(millis);
  }
}
