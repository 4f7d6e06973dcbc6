package io.zeph.server.internal.shard;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.auth.MacField;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.Tags;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.CipherRecord;
import java.util.Optional;

/** Decides whether a record is its stream's own, and has a shape that sums can rely on. */
final class RecordCheck {
  private RecordCheck() {}

  static Optional<Rejection> of(
      CipherRecord record, byte[] bytes, AnnotatedStream stream, ServiceContext service, long now) {
    Optional<Annotation.Epoch> epoch = stream.epoch(record.epoch());
    Optional<MacKey> key = epoch.flatMap(found -> stream.ingestKey(found, service.keys()));
    if (key.isEmpty()) {
      return Optional.of(Rejection.UNKNOWN_EPOCH);
    }
    Node head = record.head().node();
    if (!Tags.hasGmac(bytes, key.get(), head.nonce())) {
      return Optional.of(Rejection.FORGED);
    }
    if (!hasShape(record, epoch.get())) {
      return Optional.of(Rejection.MALFORMED);
    }
    if (!stream.isInEpoch(record)) {
      return Optional.of(Rejection.OUTSIDE_EPOCH);
    }
    long latest = now + service.timing().clockSkew().toMillis();
    if (head.tick() > latest / stream.annotation().tickMillis() + 1) {
      return Optional.of(Rejection.FROM_THE_FUTURE);
    }
    return Optional.empty();
  }

  private static boolean hasShape(CipherRecord record, Annotation.Epoch epoch) {
    Node tail = record.tail().node();
    Node head = record.head().node();
    boolean forward = head.inner() ? head.tick() == tail.tick() : head.tick() > tail.tick();
    Bytes link = record.linkSeal();
    int columnMacs = epoch.columnMacsAmong(record.macs().size());
    return forward
        && !head.nonce().equals(tail.nonce())
        && record.values().length() == epoch.width()
        && isSeal(record.tail().seal())
        && isSeal(record.head().seal())
        && (columnMacs == 0 || columnMacs == epoch.slots().size())
        && record.macs().stream().allMatch(MacField::isMac)
        && (link == null || isSeal(link))
        && (record.payloads().isEmpty()
            || record.payloads().size() == epoch.rawAttributes().size());
  }

  private static boolean isSeal(Bytes seal) {
    return seal.length() <= MacKey.TAG_LENGTH;
  }
}
