package io.zeph.server.internal.shard;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.server.internal.history.History;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.message.Generation;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.message.PlanMembers;
import io.zeph.server.internal.message.RejectionNotifier;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.message.ToShard;
import io.zeph.server.internal.revocation.RevocationInbox;
import io.zeph.server.internal.revocation.RevocationStore;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.roster.LivePlans;
import io.zeph.server.internal.runtime.Effects;
import io.zeph.server.internal.runtime.Machine;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.server.internal.storage.RecordLog;
import io.zeph.server.internal.storage.ReportLog;
import io.zeph.shared.internal.history.SignedCommand;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.message.Report;
import io.zeph.shared.internal.message.Resend;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.text.Names;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.Untrusted;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The transformer's role for one partition of the records topic. It verifies and stores what
 * devices and controllers write, and adds up the windows that a coordinator opens.
 *
 * <pre>
 * annotation  verify, store, pass to the policy manager
 * record      verify, store once, follow the chain in each open window that it falls in
 * report      check, store once, and verify it in a batch for each open window that it is for
 * history     orders and questions, which {@link History} takes
 * Open        check stored records against the window, in bounded steps
 * (complete)  REQUEST to the controller, Status to the coordinator
 * Close       take no more records for the window; Status DONE
 * Sum         Partial for the fixed set; forget the window
 * </pre>
 */
public final class Shard implements Machine {
  private static final int SWEEP_ALLOWANCE = 10_000;
  private static final long ADVANCE_REPORT_MILLIS = 100;

  private final ServiceContext service;
  private final int partition;
  private final ServerOutbox outbox;
  private final RejectionNotifier notices;
  private final StreamRegistry enrolments;
  private final RecordLog log;
  private final History history;
  private final RevocationStore revocations;
  private final RevocationInbox offered;
  private final LivePlans plans;
  private final ChainAggregator tallies;
  private final ReportLog reportLog;
  private final ReportTallies reportTallies;
  private final PublicReadings reveals;
  private final Table<OpenWindow> windowTable;
  private final Map<Bytes, ShardWindows> byPlan = new HashMap<>();
  private final Map<String, List<ShardWindows>> byStream = new HashMap<>();
  private final Set<ShardWindows> unswept = new LinkedHashSet<>();
  private final Set<ShardWindows> advanced = new LinkedHashSet<>();
  private long advanceReportedAt;

  public Shard(ServiceContext service, int partition, Store records, Store state, Effects effects) {
    this.service = service;
    this.partition = partition;
    outbox = new ServerOutbox(service, "shard", partition, state, effects);
    notices = new RejectionNotifier(service, outbox);
    enrolments = new StreamRegistry(service, partition, state);
    revocations = new RevocationStore(service, state);
    offered = new RevocationInbox(service, outbox);
    log = new RecordLog(records);
    reportLog = new ReportLog(records);
    history =
        new History(
            service,
            partition,
            records,
            state,
            effects,
            log,
            reportLog,
            revocations,
            offered,
            stream -> enrolments.find(stream).map(AnnotatedStream::annotation));
    plans = new LivePlans(service, state);
    tallies = new ChainAggregator(service, outbox, enrolments, log, state);
    reportTallies = new ReportTallies(service, outbox, enrolments, reportLog, state);
    reveals = new PublicReadings(service, outbox, enrolments, log, state);
    windowTable = new Table<>(state, FormatId.OPEN_WINDOW, OpenWindow.class);
    plans.all().forEach(this::index);
    for (OpenWindow open : windowTable.all()) {
      withPlan(open.plan(), windows -> windows.restore(open));
      withPlan(open.plan(), unswept::add);
    }
  }

  @Override
  public Optional<Rejection> handle(byte[] message, long now) {
    if (message.length > Topics.MAX_MESSAGE_BYTES) {
      return Optional.of(Rejection.TOO_LARGE);
    }
    if (CipherRecord.FORMAT.matches(message)) {
      return CipherRecord.FORMAT
          .tryDecodeTagged(message)
          .map(record -> noticed(record.stream(), onRecord(record, message, now), now))
          .orElse(Optional.of(Rejection.MALFORMED));
    }
    if (Report.FORMAT.matches(message)) {
      return Report.FORMAT
          .tryDecodeTagged(message)
          .map(report -> noticed(report.stream(), onReport(report, message, now), now))
          .orElse(Optional.of(Rejection.MALFORMED));
    }
    if (SignedAnnotation.FORMAT.matches(message)) {
      return SignedAnnotation.FORMAT
          .tryDecode(message)
          .filter(signed -> Untrusted.decode(signed::annotation).isPresent())
          .map(signed -> annotate(signed, now))
          .orElse(Optional.of(Rejection.MALFORMED));
    }
    if (Resend.FORMAT.matches(message)) {
      return ResentMessages.passOn(message, service, outbox);
    }
    if (History.takes(message)) {
      Optional<Rejection> rejection = history.handle(message, now);
      rejection.ifPresent(reason -> noticeOrder(message, reason, now));
      return rejection;
    }
    return outbox.receive(ToShard.FORMAT, message, this::onControl);
  }

  @Override
  public void tick(long now) {
    reportTallies.setTime(now);
    int allowance = SWEEP_ALLOWANCE;
    while (allowance > 0 && !unswept.isEmpty()) {
      ShardWindows windows = unswept.iterator().next();
      unswept.remove(windows);
      allowance -= 1 + windows.sweep(allowance);
      if (windows.needsSweep()) {
        unswept.add(windows);
      }
    }
    if (!advanced.isEmpty() && Math.abs(now - advanceReportedAt) >= ADVANCE_REPORT_MILLIS) {
      advanced.forEach(ShardWindows::reportAdvance);
      advanced.clear();
      advanceReportedAt = now;
    }
    offered.step();
    enrolments.eraseDue(now).ifPresent(signed -> onAnnotation(signed, signed.annotation(), now));
    reveals.step();
    history.tick(now);
  }

  @Override
  public long dueAt() {
    if (!unswept.isEmpty() || reveals.hasWork() || offered.hasWork()) {
      return 0;
    }
    return Math.min(
        Math.min(history.dueAt(), enrolments.dueAt()),
        advanced.isEmpty() ? NEVER : advanceReportedAt + ADVANCE_REPORT_MILLIS);
  }

  @Override
  public void onLoss(long now) {
    outbox.reportLoss();
  }

  private Optional<Rejection> annotate(SignedAnnotation signed, long now) {
    Optional<Rejection> rejection =
        enrolments.annotate(signed, now, body -> onAnnotation(signed, body, now));
    if (rejection.isPresent() && enrolments.isSendersLatest(signed)) {
      notices.ofAnnotation(signed.annotation(), rejection.get(), now);
    }
    return rejection;
  }

  private void noticeOrder(byte[] message, Rejection reason, long now) {
    SignedCommand order = SignedCommand.FORMAT.tryDecode(message).orElse(null);
    if (order != null) {
      Untrusted.decode(order::body)
          .flatMap(body -> enrolments.find(body.stream()))
          .ifPresent(stream -> notices.ofOrder(stream.annotation(), order, reason, now));
    }
  }

  private Optional<Rejection> noticed(String stream, Optional<Rejection> rejection, long now) {
    if (rejection.isPresent()) {
      enrolments
          .find(stream)
          .filter(enrolment -> enrolment.takeNotice(now))
          .ifPresent(enrolment -> notices.ofRecord(enrolment.annotation(), rejection.get(), now));
    }
    return rejection;
  }

  private void onAnnotation(SignedAnnotation signed, Annotation annotation, long now) {
    outbox.toManager(new Command.Annotate(signed));
    if (annotation.erased()) {
      history.erase(annotation.stream());
    }
    reportTallies.setTime(now);
    for (ShardWindows windows : byStream.getOrDefault(annotation.stream(), List.of())) {
      if (windows.plan().isTwoServer()) {
        reportTallies.onAnnotation(
            windows.plan(), windows.opened(), windows.seatOf(annotation.stream()), annotation);
        unswept.add(windows);
      }
    }
  }

  private Optional<Rejection> onRecord(CipherRecord record, byte[] bytes, long now) {
    Optional<AnnotatedStream> enrolment = enrolments.find(record.stream());
    if (enrolment.isEmpty()) {
      return Optional.of(whyUnknown(record.stream()));
    }
    Node head = record.head().node();
    if (!enrolment.get().allowance().covers(head, now)) {
      return Optional.of(Rejection.FLOOD);
    }
    Optional<Rejection> rejection = RecordCheck.of(record, bytes, enrolment.get(), service, now);
    if (rejection.isPresent()) {
      return rejection;
    }
    if (!history.admits(record) || !log.add(record, bytes)) {
      service.counters().count(ServerCounters.Event.RECORDS_DUPLICATE);
      return Optional.empty();
    }
    service.counters().count(ServerCounters.Event.RECORDS_ACCEPTED);
    enrolment.get().allowance().charge(head);
    history.add(record, enrolment.get().annotation());
    offerToWindows(record, now);
    return Optional.empty();
  }

  private Optional<Rejection> onReport(Report report, byte[] bytes, long now) {
    AnnotatedStream enrolment = enrolments.find(report.stream()).orElse(null);
    if (enrolment == null) {
      return Optional.of(whyUnknown(report.stream()));
    }
    Optional<Rejection> rejection = RecordCheck.of(report, bytes, enrolment, service, now);
    if (rejection.isPresent()) {
      return rejection;
    }
    long tickMillis = enrolment.annotation().tickMillis();
    TickRange round =
        new TickRange(report.round().start() / tickMillis, report.round().end() / tickMillis);
    if (history.isDeletedIn(report.stream(), round) || !reportLog.add(report, round)) {
      service.counters().count(ServerCounters.Event.RECORDS_DUPLICATE);
      return Optional.empty();
    }
    service.counters().count(ServerCounters.Event.RECORDS_ACCEPTED);
    offer(
        report.stream(),
        true,
        windows -> {
          unswept.add(windows);
          return windows.offer(
              report.stream(),
              round.from(),
              (open, seat, findings) -> reportTallies.onReport(windows.plan(), open, seat));
        });
    return Optional.empty();
  }

  private Rejection whyUnknown(String stream) {
    if (!Names.isValid(stream)) {
      return Rejection.MALFORMED;
    }
    return service.partitions().ofStream(stream) == partition
        ? Rejection.UNKNOWN_STREAM
        : Rejection.WRONG_PARTITION;
  }

  /** A two-server device's backlog shows in its records too. */
  private void offerToWindows(CipherRecord record, long now) {
    Node head = record.head().node();
    long lastTick = head.lastCoveredTick();
    offer(
        record.stream(),
        false,
        windows ->
            windows.offer(
                record.stream(),
                lastTick,
                (open, seat, findings) ->
                    tallies.onRecord(windows.plan(), open, seat, record, findings)));
    for (ShardWindows windows : byStream.getOrDefault(record.stream(), List.of())) {
      if (windows.isBehind(head, now)) {
        advanced.add(windows);
      }
    }
  }

  /** A record or report is late if some group has passed its time, in whichever generation. */
  private void offer(
      String stream, boolean report, Function<ShardWindows, ShardWindows.Arrival> offer) {
    Set<String> passed = new HashSet<>();
    Set<String> taken = new HashSet<>();
    for (ShardWindows windows : byStream.getOrDefault(stream, List.of())) {
      if (windows.plan().isTwoServer() == report) {
        switch (offer.apply(windows)) {
          case IN_TIME -> taken.add(windows.plan().route());
          case LATE -> passed.add(windows.plan().route());
          case EARLY -> {}
        }
      }
    }
    if (!taken.containsAll(passed)) {
      service.counters().count(ServerCounters.Event.RECORDS_LATE);
    }
  }

  private void onControl(ToShard message) {
    if (message instanceof PlanMembers seats) {
      plans.add(seats);
    } else if (message instanceof Generation generation) {
      plans.install(generation).ifPresent(this::index);
    } else if (message instanceof ToShard.Open open) {
      withPlan(open.plan(), windows -> windows.open(open));
      withPlan(open.plan(), unswept::add);
    } else if (message instanceof ToShard.Close close) {
      withPlan(close.plan(), windows -> windows.close(close.windowStart()));
    } else if (message instanceof ToShard.Sum sum) {
      BitSet set = BitSet.valueOf(sum.set().asBuffer());
      withPlan(sum.plan(), windows -> windows.sum(sum.windowStart(), set));
    } else if (message instanceof ToShard.Reopen reopen) {
      withPlan(reopen.plan(), windows -> windows.reopen(reopen));
      withPlan(reopen.plan(), unswept::add);
    } else if (message instanceof ToShard.SumAgain sum) {
      BitSet set = BitSet.valueOf(sum.set().asBuffer());
      withPlan(sum.plan(), windows -> windows.sumAgain(sum.windowStart(), set));
    } else if (message instanceof ToShard.Reveal reveal) {
      withPlan(reveal.plan(), windows -> reveals.add(windows.plan(), reveal));
    } else if (message instanceof ToShard.Revocations news) {
      revocations.receive(news.notice()).ifPresent(offered::send);
    } else if (message instanceof ToShard.Drop drop) {
      withPlan(drop.plan(), this::drop);
    }
  }

  private void index(LivePlan plan) {
    ShardWindows windows =
        new ShardWindows(
            plan, partition, outbox, plan.isTwoServer() ? reportTallies : tallies, windowTable);
    byPlan.put(plan.id(), windows);
    for (PlanMember seat : plan.seats()) {
      byStream.computeIfAbsent(seat.stream(), unused -> new ArrayList<>()).add(windows);
    }
  }

  private void drop(ShardWindows windows) {
    LivePlan plan = windows.plan();
    for (PlanMember seat : plan.seats()) {
      byStream.computeIfPresent(
          seat.stream(), (unused, list) -> list.remove(windows) && list.isEmpty() ? null : list);
    }
    byPlan.remove(plan.id());
    unswept.remove(windows);
    advanced.remove(windows);
    plans.remove(plan);
  }

  private void withPlan(Bytes plan, Consumer<ShardWindows> action) {
    ShardWindows windows = byPlan.get(plan);
    if (windows != null) {
      action.accept(windows);
    }
  }
}
