package io.zeph.server.internal.shard;

import io.zeph.crypto.internal.Node;
import io.zeph.server.internal.history.History;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.message.RejectionNotifier;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.message.ToShard;
import io.zeph.server.internal.revocation.RevocationInbox;
import io.zeph.server.internal.revocation.RevocationStore;
import io.zeph.server.internal.runtime.Dispatcher;
import io.zeph.server.internal.runtime.Effects;
import io.zeph.server.internal.runtime.Machine;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.StreamMaps;
import io.zeph.server.internal.storage.RecordLog;
import io.zeph.server.internal.storage.ReportLog;
import io.zeph.server.internal.storage.SensorLog;
import io.zeph.shared.internal.history.SignedCommand;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.message.Resend;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.wire.Untrusted;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * The transformer's role for one partition of the records topic. It verifies and stores what
 * devices and controllers write, and adds up the windows that a coordinator opens.
 *
 * <pre>
 * annotation  verify, store, pass to the policy manager
 * record      verify, store once, follow the chain in each open window that it falls in
 * history     owners' commands and readers' queries, which {@link History} takes
 * Open        check stored records against the window, in bounded steps
 * (complete)  in batches, REQUEST to the party and Status to the coordinator
 * Close       take no more records for the window; Subtotal and Status DONE
 * (late)      tell the coordinator of a stream that completes a closed window
 * Sweep       check a closed window again; Status DONE
 * Sum         Partial for the fixed set; forget the window
 * </pre>
 *
 * <p>A {@link ShardProtocol} can take other messages, and complete and add up streams by those.
 */
public final class Shard implements Machine {
  private final ServiceContext service;
  private final ServerOutbox outbox;
  private final RejectionNotifier notifier;
  private final StreamRegistry streams;
  private final RecordLog log;
  private final SensorLog sensors;
  private final History history;
  private final RevocationStore revocations;
  private final RevocationInbox offeredRevocations;
  private final ShardPlans plans;
  private final ChainAggregator chains;
  private final PublicReadings publicReadings;
  private final Dispatcher inputs;

  public Shard(
      ServiceContext service,
      int partition,
      Store records,
      Store state,
      Effects effects,
      ShardProtocol.Factory factory) {
    this.service = service;
    outbox = new ServerOutbox(service, "shard", partition, state, effects);
    notifier = new RejectionNotifier(service, outbox);
    StreamMaps maps = new StreamMaps();
    streams = new StreamRegistry(service, partition, state, maps);
    revocations = new RevocationStore(service, state);
    offeredRevocations = new RevocationInbox(service, outbox);
    log = new RecordLog(records, maps);
    ReportLog reports = new ReportLog(records);
    sensors = new SensorLog(records);
    history =
        new History(
            service,
            partition,
            records,
            state,
            effects,
            log,
            reports,
            sensors,
            revocations,
            offeredRevocations,
            maps,
            streams::annotation);
    chains = new ChainAggregator(service, outbox, streams, log, state);
    publicReadings = new PublicReadings(service, outbox, streams, log, state);
    Map<Protocol, ShardProtocol> protocols = new EnumMap<>(Protocol.class);
    plans =
        new ShardPlans(
            service,
            partition,
            state,
            maps,
            outbox,
            protocol -> Objects.requireNonNull(protocols.get(protocol)));
    DeviceMessages devices = new DeviceMessages(service.partitions(), partition, streams, notifier);
    ShardContext context =
        new ShardContext(
            service, outbox, state, streams, devices, plans, reports, sensors, history, chains);
    for (Protocol protocol : Protocol.values()) {
      protocols.put(protocol, factory.create(protocol, context));
    }
    plans.restore();

    inputs = new Dispatcher(this::onInternal);
    inputs.onTagged(
        CipherRecord.FORMAT,
        (record, bytes, now) ->
            devices.handle(record.stream(), now, stream -> onRecord(record, bytes, stream, now)));
    protocols.values().stream().distinct().forEach(protocol -> protocol.subscribe(inputs));
    inputs.on(SignedAnnotation.FORMAT::matches, this::onSignedAnnotation);
    inputs.on(
        Resend.FORMAT::matches, (bytes, now) -> ResentMessages.passOn(bytes, service, outbox));
    inputs.on(History::takes, this::onHistoryMessage);
  }

  @Override
  public Optional<Rejection> handle(byte[] message, long now) {
    return inputs.handle(message, now);
  }

  @Override
  public void tick(long now) {
    plans.tick(now);
    offeredRevocations.step();
    streams.eraseDue(now).ifPresent(signed -> onAnnotation(signed, signed.annotation(), now));
    publicReadings.step();
    history.tick(now);
  }

  @Override
  public long dueAt() {
    long windows = plans.dueAt();
    if (windows == 0 || publicReadings.hasWork() || offeredRevocations.hasWork()) {
      return 0;
    }
    return Math.min(windows, Math.min(history.dueAt(), streams.dueAt()));
  }

  @Override
  public boolean isOnlyGathering() {
    return plans.isOnlyGathering()
        && !publicReadings.hasWork()
        && !offeredRevocations.hasWork()
        && history.dueAt() > 0;
  }

  @Override
  public void onLoss(long now) {
    outbox.reportLoss();
  }

  private Optional<Rejection> onSignedAnnotation(byte[] bytes, long now) {
    SignedAnnotation signed = SignedAnnotation.FORMAT.tryDecode(bytes).orElse(null);
    if (signed == null || Untrusted.decode(signed::annotation).isEmpty()) {
      return Optional.of(Rejection.MALFORMED);
    }
    Optional<Rejection> rejection =
        streams.annotate(signed, now, body -> onAnnotation(signed, body, now));
    if (rejection.isPresent() && streams.isSendersLatest(signed)) {
      notifier.ofAnnotation(signed.annotation(), rejection.get(), now);
    }
    return rejection;
  }

  private void onAnnotation(SignedAnnotation signed, Annotation annotation, long now) {
    outbox.toManager(new Command.Annotate(signed));
    if (annotation.erased()) {
      history.erase(annotation.stream());
      sensors.unpin(annotation.stream());
    }
    plans.onAnnotation(annotation, now);
  }

  private Optional<Rejection> onHistoryMessage(byte[] bytes, long now) {
    Optional<Rejection> rejection = history.handle(bytes, now);
    rejection.ifPresent(reason -> notifyOwner(bytes, reason, now));
    return rejection;
  }

  private void notifyOwner(byte[] message, Rejection reason, long now) {
    SignedCommand command = SignedCommand.FORMAT.tryDecode(message).orElse(null);
    if (command != null) {
      Untrusted.decode(command::body)
          .flatMap(body -> streams.annotation(body.stream()))
          .ifPresent(annotation -> notifier.ofCommand(annotation, command, reason, now));
    }
  }

  private Optional<Rejection> onRecord(
      CipherRecord record, byte[] bytes, AnnotatedStream stream, long now) {
    Node head = record.head().node();
    if (!stream.rateLimit().covers(head, now)) {
      return Optional.of(Rejection.FLOOD);
    }
    Optional<Rejection> rejection = RecordCheck.of(record, bytes, stream, service, now);
    if (rejection.isPresent()) {
      return rejection;
    }
    if (!history.admits(record) || !log.add(record, bytes)) {
      service.counters().count(ServerCounters.Event.RECORDS_DUPLICATE);
      return Optional.empty();
    }
    service.counters().count(ServerCounters.Event.RECORDS_ACCEPTED);
    stream.rateLimit().charge(head);
    history.add(record, stream.skipTicks());
    long lastTick = head.lastCoveredTick();
    plans.offer(
        record.stream(),
        chains,
        windows ->
            windows.offer(
                record.stream(),
                lastTick,
                (open, member, update) ->
                    chains.onRecord(windows.plan(), open, member, record, update),
                window -> chains.checkLate(windows.plan(), stream, window)));
    plans.noteBacklog(record.stream(), head, now);
    return Optional.empty();
  }

  private Optional<Rejection> onInternal(byte[] bytes, long now) {
    return outbox.receive(ToShard.FORMAT, bytes, message -> apply(message, now));
  }

  private void apply(ToShard message, long now) {
    if (message instanceof ToShard.Reveal reveal) {
      plans.withPlan(reveal.plan(), windows -> publicReadings.add(windows.plan(), reveal));
    } else if (message instanceof ToShard.Listed listed) {
      List<String> erased =
          listed.streams().stream()
              .filter(
                  id -> streams.find(id).filter(known -> known.annotation().erased()).isPresent())
              .toList();
      if (!erased.isEmpty()) {
        outbox.toManager(new Command.Erased(erased));
      }
    } else if (message instanceof ToShard.Revocations lists) {
      var known = revocations.held().ids();
      revocations.receive(lists.notice()).ifPresent(offeredRevocations::send);
      if (!revocations.held().ids().equals(known)) {
        plans.onRevocations(now);
      }
    } else {
      plans.apply(message, now);
    }
  }
}
