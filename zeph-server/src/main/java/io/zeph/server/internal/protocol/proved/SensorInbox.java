package io.zeph.server.internal.protocol.proved;

import io.zeph.crypto.internal.Position;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.identity.UntrustedException;
import io.zeph.server.internal.history.History;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.Tags;
import io.zeph.server.internal.shard.AnnotatedStream;
import io.zeph.server.internal.shard.ShardContext;
import io.zeph.server.internal.storage.SensorLog;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.message.SealedBatch;
import io.zeph.shared.internal.message.SensorBatch;
import io.zeph.shared.internal.message.SensorHeader;
import io.zeph.shared.internal.message.SignedHeader;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;

/** Decides whether a batch comes from its stream's one sensor, and stores it. */
final class SensorInbox {
  private final ServiceContext service;
  private final SensorLog log;
  private final History history;

  SensorInbox(ShardContext context) {
    this.service = context.service();
    this.log = context.sensors();
    this.history = context.history();
  }

  /**
   * Takes any message that decodes.
   *
   * @param onNew gets the header of a batch that is stored now
   */
  Optional<Rejection> take(
      SensorBatch message,
      byte[] bytes,
      AnnotatedStream stream,
      long now,
      Consumer<SensorHeader> onNew) {
    Optional<MacKey> key = stream.ingestKey(message.epoch(), service.keys());
    if (key.isEmpty()) {
      return Optional.of(Rejection.UNKNOWN_EPOCH);
    }
    if (!Tags.hasHmac(bytes, key.get())) {
      return Optional.of(Rejection.FORGED);
    }
    SignedHeader signed = message.batch().signed();
    SensorHeader header = signed.header().filter(each -> hasShape(each, message)).orElse(null);
    if (header == null) {
      return Optional.of(Rejection.MALFORMED);
    }
    if (header.untilTick()
        > (now + service.timing().clockSkew().toMillis()) / stream.tickMillis() + 1) {
      return Optional.of(Rejection.FROM_THE_FUTURE);
    }
    Optional<Rejection> rejection = authenticate(message, Instant.ofEpochMilli(now));
    if (rejection.isPresent()) {
      return rejection;
    }
    // A batch that spans a change of credentials is of no use, but the next one follows it.
    boolean isNew = log.count(header, signed.hash());
    if (!stream.isInEpoch(
        message.epoch(), Position.border(header.fromTick()), Position.border(header.untilTick()))) {
      return Optional.of(Rejection.OUTSIDE_EPOCH);
    }
    if ((!isNew && log.find(stream.id(), header.fromTick()).isPresent())
        || history.isDeletedIn(stream.id(), new TickRange(header.fromTick(), header.untilTick()))) {
      service.counters().count(ServerCounters.Event.RECORDS_DUPLICATE);
    } else {
      service.counters().count(ServerCounters.Event.RECORDS_ACCEPTED);
      log.add(header, message.epoch(), message.batch());
      onNew.accept(header);
    }
    return Optional.empty();
  }

  private boolean hasShape(SensorHeader header, SensorBatch message) {
    return header.deployment().equals(service.topics().deployment())
        && header.stream().equals(message.stream())
        && message.batch().readings().length()
            == header.parts().size() * header.ticks() * Long.BYTES + SealedBatch.OVERHEAD;
  }

  /** An owner with a second sensor could choose the lower bill, so only the issuer replaces one. */
  private Optional<Rejection> authenticate(SensorBatch message, Instant now) {
    Identity sensor;
    try {
      sensor = service.trust().verify(message.certificate(), Role.SENSOR, now);
    } catch (UntrustedException e) {
      return Optional.of(Rejection.UNTRUSTED_CERTIFICATE);
    }
    if (!sensor.name().equals(message.stream())) {
      return Optional.of(Rejection.OTHER_SENSOR);
    }
    if (!message.batch().signed().isSignedBy(sensor)) {
      return Optional.of(Rejection.FORGED);
    }
    Identity pinned = log.pinned(message.stream()).map(Trust::parseUnverified).orElse(null);
    if (pinned != null && !pinned.keys().equals(sensor.keys())) {
      if (service.trust().isCurrent(pinned, now)) {
        return Optional.of(Rejection.OTHER_SENSOR);
      }
      log.unpin(message.stream());
    }
    if (!sensor.equals(pinned)) {
      log.pin(message.stream(), sensor.certificate());
    }
    return Optional.empty();
  }
}
