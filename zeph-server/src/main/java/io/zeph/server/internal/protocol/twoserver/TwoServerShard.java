package io.zeph.server.internal.protocol.twoserver;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.UntrustedException;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.message.ReportingDevice;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Caches;
import io.zeph.server.internal.runtime.Dispatcher;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.Table;
import io.zeph.server.internal.shard.AnnotatedStream;
import io.zeph.server.internal.shard.OpenWindow;
import io.zeph.server.internal.shard.ShardContext;
import io.zeph.server.internal.shard.ShardProtocol;
import io.zeph.server.internal.shard.ShardWindows;
import io.zeph.server.internal.shard.StatusUpdate;
import io.zeph.server.internal.storage.ReportLog;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.Consent;
import io.zeph.shared.internal.message.Registration;
import io.zeph.shared.internal.message.Report;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Demands;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.PolicyCheck;
import io.zeph.shared.internal.plan.ProtocolSetup;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.report.ReportLayout;
import io.zeph.shared.internal.report.ReportTerms;
import io.zeph.shared.internal.report.RoundBits;
import io.zeph.shared.internal.report.RoundOutput;
import io.zeph.shared.internal.schema.Budget;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.wire.FormatId;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Verifies the reports of two-server plans in batches, and adds up the valid ones. */
public final class TwoServerShard implements ShardProtocol {
  /** What a report costs beside its slots, and each slot, in records read. */
  private static final int WORK_PER_REPORT = 10;

  private static final int CACHED_LAYOUTS = 256;

  private static final String INVALID_REPORT = "invalid_report";

  /**
   * A window so far, with bit sets of the members' indexes.
   *
   * @param totals for each row, over the valid reports
   */
  record StoredProgress(Bytes waiting, Bytes decided, Bytes charged, List<Bytes> totals) {}

  private static final class Progress {
    final BitSet waiting;
    final BitSet decided;
    final BitSet charged;
    List<Bytes> totals;

    /** Since this shard started: the reports that count, and those that wait for a consent. */
    final BitSet counted = new BitSet();

    final BitSet unconsented = new BitSet();

    Progress(StoredProgress stored) {
      waiting = BitSet.valueOf(stored.waiting().asBuffer());
      decided = BitSet.valueOf(stored.decided().asBuffer());
      charged = BitSet.valueOf(stored.charged().asBuffer());
      totals = stored.totals();
    }
  }

  private record WindowId(Bytes plan, long start) {}

  private record Admitted(ReportLayout layout, Map<String, Budget> budgets) {}

  private record Shape(String schemaYaml, ReportTerms terms, boolean provesCounts) {}

  private final ServiceContext service;
  private final ShardContext context;
  private final ReportLog log;
  private final ConsentRelay consents;
  private final ReportBudgets budgets;
  private final Table<StoredProgress> table;
  private final Map<WindowId, Progress> windows = new HashMap<>();
  private final Map<Shape, Optional<ReportLayout>> layouts = Caches.map(CACHED_LAYOUTS);

  public TwoServerShard(ShardContext context) {
    this.context = context;
    this.service = context.service();
    this.log = context.reports();
    this.consents = new ConsentRelay(context.outbox());
    this.budgets = new ReportBudgets(context.state());
    this.table = new Table<>(context.state(), FormatId.VERIFIED_REPORTS, StoredProgress.class);
  }

  @Override
  public void subscribe(Dispatcher inputs) {
    inputs.onTagged(
        Report.FORMAT,
        (report, bytes, now) ->
            context
                .devices()
                .handle(report.stream(), now, stream -> onReport(report, bytes, stream, now)));
  }

  /** Passes on a stream's new consent, and looks again at reports that lacked it. */
  @Override
  public void onAnnotation(ShardWindows windows, Annotation annotation, long now) {
    LivePlan plan = windows.plan();
    PlanMember member = windows.memberOf(annotation.stream());
    if (consentOf(plan, plan.query().outputMap(), member, annotation, now).isPresent()) {
      windows.opened().stream()
          .filter(open -> !open.closed() && !progressOf(open).decided.get(member.index()))
          .filter(open -> sealedReport(plan, open, member).isPresent())
          .forEach(open -> enqueue(plan, open, member));
    }
    context.plans().requestSweep(windows);
  }

  private Optional<Rejection> onReport(
      Report report, byte[] bytes, AnnotatedStream stream, long now) {
    Optional<Rejection> rejection = ReportCheck.of(report, bytes, stream, service, now);
    if (rejection.isPresent()) {
      return rejection;
    }
    long tickMillis = stream.tickMillis();
    TickRange round =
        new TickRange(report.round().start() / tickMillis, report.round().end() / tickMillis);
    if (context.history().isDeletedIn(report.stream(), round) || !log.add(report, round)) {
      service.counters().count(ServerCounters.Event.RECORDS_DUPLICATE);
      return Optional.empty();
    }
    service.counters().count(ServerCounters.Event.RECORDS_ACCEPTED);
    context
        .plans()
        .offer(
            report.stream(),
            this,
            windows -> {
              context.plans().requestSweep(windows);
              return windows.offer(
                  report.stream(),
                  round.from(),
                  (open, member, update) -> enqueue(windows.plan(), open, member),
                  window -> ShardWindows.LateRecords.USABLE);
            });
    return Optional.empty();
  }

  /** Has a stored report verified with the window's next batch. */
  private void enqueue(LivePlan plan, OpenWindow open, PlanMember member) {
    sweep(plan, open, member, new StatusUpdate());
    save(open);
  }

  /** {@link #workOff} must follow in the same step. */
  @Override
  public void sweep(LivePlan plan, OpenWindow open, PlanMember member, StatusUpdate update) {
    update.work++;
    Progress progress = progressOf(open);
    if (!progress.decided.get(member.index()) && sealedReport(plan, open, member).isPresent()) {
      progress.waiting.set(member.index());
    }
  }

  @Override
  public boolean hasBacklog(OpenWindow open) {
    return !progressOf(open).waiting.isEmpty();
  }

  @Override
  public void workOff(
      LivePlan plan, OpenWindow open, int workBudget, StatusUpdate update, long now) {
    if (!hasBacklog(open)) {
      return;
    }
    Progress progress = progressOf(open);
    OutputMap map = plan.query().outputMap();
    Map<ReportLayout, ReportBatch> batches = new LinkedHashMap<>();
    for (int index = progress.waiting.nextSetBit(0);
        index >= 0 && update.work < workBudget;
        index = progress.waiting.nextSetBit(index)) {
      progress.waiting.clear(index);
      update.work += WORK_PER_REPORT;
      PlanMember member = plan.member(index);
      ReportingDevice reporter = Objects.requireNonNull(member.reporter());
      Checked<Admitted> admitted = admit(plan, map, open.window(), member, now);
      // A controller that is just starting may still renew in time.
      progress.unconsented.set(index, admitted.refused() == Refusal.CONSENT_MISSING);
      if (progress.unconsented.get(index)) {
        update.postponed.add(index);
        continue;
      }
      progress.decided.set(index);
      Optional<Bytes> sealed = sealedReport(plan, open, member);
      if (admitted.isRefused() || sealed.isEmpty()) {
        exclude(
            index,
            (admitted.isRefused() ? admitted.refusal() : Refusal.NO_READINGS).code(),
            update);
        continue;
      }
      ReportBudgets.Charge charge =
          budgets.charge(
              member.stream(),
              admitted.value().budgets(),
              map.disclosure().epsilonMicros(),
              open.window(),
              open.attempt() > 0);
      progress.charged.set(index, charge == ReportBudgets.Charge.MADE);
      if (charge == ReportBudgets.Charge.REFUSED) {
        exclude(index, Refusal.BUDGET_EXHAUSTED.code(), update);
        update.outOfBudget.add(index);
      } else {
        update.work += admitted.value().layout().slots();
        batches
            .computeIfAbsent(
                admitted.value().layout(),
                own ->
                    new ReportBatch(
                        service.keys(),
                        service.topics().deployment(),
                        open.window(),
                        own.statement()))
            .add(index, member.stream(), reporter, sealed.get());
      }
    }
    for (ReportBatch batch : batches.values()) {
      RoundBits bits = plan.roundBits();
      boolean proving = !bits.labels().isEmpty() && batch.reports(bits.labels());
      List<List<Bytes>> rows = new ArrayList<>(new RoundOutput(plan.opened()).rows());
      rows.addAll(proving ? bits.rows() : Collections.nCopies(bits.labels().size(), List.of()));
      ReportBatch.Outcome outcome = batch.verify(rows);
      if (proving) {
        update.proving.addAll(outcome.valid());
      }
      update.complete.addAll(outcome.valid());
      outcome.valid().forEach(progress.counted::set);
      outcome.invalid().forEach(index -> exclude(index, INVALID_REPORT, update));
      progress.totals = RoundOutput.plus(progress.totals, outcome.totals());
    }
    save(open);
  }

  /**
   * The stored totals serve as they are, since a set is either empty or has every report that was
   * found valid.
   */
  @Override
  public Optional<ToCoordinator> drain(LivePlan plan, OpenWindow open, int shard, BitSet set) {
    Progress progress = progressOf(open);
    windows.remove(idOf(open));
    table.delete(open.key());
    if (!progress.unconsented.isEmpty()) {
      service
          .counters()
          .add(
              ServerCounters.Event.STREAMS_EXCLUDED,
              Refusal.CONSENT_MISSING.code(),
              progress.unconsented.cardinality());
    }
    if (set.isEmpty()) {
      OutputMap map = plan.query().outputMap();
      progress.charged.stream()
          .forEach(
              index ->
                  budgets.refund(
                      plan.member(index).stream(),
                      map.sources(),
                      map.disclosure().epsilonMicros(),
                      open.window()));
    }
    return progress.decided.intersects(set)
        ? Optional.of(
            new ToCoordinator.ReportTotals(
                plan.id(), open.window().start(), shard, progress.totals))
        : Optional.empty();
  }

  /**
   * Checks the owner's policy, certificate and consent as they are now, since no controller will be
   * asked.
   */
  private Checked<Admitted> admit(
      LivePlan plan, OutputMap map, Window round, PlanMember member, long now) {
    int epoch = Objects.requireNonNull(member.reporter()).epoch();
    Annotation annotation = context.streams().annotation(member.stream()).orElseThrow();
    Registration registration =
        annotation.epoch(epoch).map(Annotation.Epoch::registration).orElse(null);
    if (registration == null
        || !registration.device().terms().agreeWith(annotation.policy(), map.sources())) {
      return Checked.refuse(Refusal.ATTRIBUTE_PRIVATE);
    }
    if (round.start() < registration.consentFromMillis()) {
      return Checked.refuse(Refusal.BACKFILL_NOT_ALLOWED);
    }
    ReportTerms terms = registration.device().terms();
    Policy policy = annotation.policy();
    Checked<Demands> demands = PolicyCheck.of(map, service.name(), Protocol.TWO_SERVER, policy);
    Optional<Refusal> refusal =
        Optional.ofNullable(demands.refused())
            .or(() -> PolicyCheck.ofParties(policy, demands.value(), plan.thirdPartyNames(), null))
            .or(() -> PolicyCheck.ofWindow(map, policy, round))
            .or(() -> Optional.ofNullable(terms.allow(map, service.name()).refused()));
    if (refusal.isPresent()) {
      return Checked.refuse(refusal.get());
    }
    if (!plan.plan().filter().matches(member.stream(), annotation.metadataAt(round.start()))) {
      return Checked.refuse(Refusal.METADATA_MISMATCH);
    }
    try {
      service.trust().verify(annotation.certificate(), Role.OWNER, Instant.ofEpochMilli(now));
    } catch (UntrustedException e) {
      return Checked.refuse(Refusal.CERTIFICATE_INVALID);
    }
    if (consentOf(plan, map, member, annotation, now)
        .filter(span -> span.covers(round, now))
        .isEmpty()) {
      return Checked.refuse(Refusal.CONSENT_MISSING);
    }
    return layouts
        .computeIfAbsent(
            new Shape(
                ((ProtocolSetup.TwoServer) plan.plan().setup()).schemaYaml(),
                terms,
                annotation.epoch(epoch).orElseThrow().provesCounts()),
            TwoServerShard::resolve)
        .map(layout -> Checked.accept(new Admitted(layout, demands.value().budgets())))
        .orElse(Checked.refuse(Refusal.SCHEMA_MISMATCH));
  }

  private static Optional<ReportLayout> resolve(Shape shape) {
    try {
      return Optional.of(
          ReportLayout.of(
              shape.terms(),
              SchemaParser.parse("schema", shape.schemaYaml()),
              shape.provesCounts()));
    } catch (InvalidInputException e) {
      return Optional.empty();
    }
  }

  private Optional<Consent.Span> consentOf(
      LivePlan plan, OutputMap map, PlanMember member, Annotation annotation, long now) {
    Stream<Window> counted =
        windows.entrySet().stream()
            .filter(
                each ->
                    each.getValue().counted.get(member.index())
                        && each.getKey().plan().equals(plan.id()))
            .map(each -> plan.disclosure().windows().at(each.getKey().start()));
    return consents.relay(plan, map.sources(), member, annotation, counted, now);
  }

  private Optional<Bytes> sealedReport(LivePlan plan, OpenWindow open, PlanMember member) {
    return log.find(
        member.stream(),
        Objects.requireNonNull(member.reporter()).epoch(),
        open.window().end() / plan.disclosure().tickMillis());
  }

  private void exclude(int member, String reason, StatusUpdate update) {
    update.excluded.add(member);
    service.counters().add(ServerCounters.Event.STREAMS_EXCLUDED, reason, 1);
  }

  private Progress progressOf(OpenWindow open) {
    return windows.computeIfAbsent(
        idOf(open),
        unused ->
            new Progress(
                table
                    .get(open.key())
                    .orElse(new StoredProgress(Bytes.EMPTY, Bytes.EMPTY, Bytes.EMPTY, List.of()))));
  }

  private void save(OpenWindow open) {
    Progress progress = progressOf(open);
    table.put(
        open.key(),
        new StoredProgress(
            Bytes.wrap(progress.waiting.toByteArray()),
            Bytes.wrap(progress.decided.toByteArray()),
            Bytes.wrap(progress.charged.toByteArray()),
            progress.totals));
  }

  private static WindowId idOf(OpenWindow open) {
    return new WindowId(open.plan(), open.window().start());
  }
}
