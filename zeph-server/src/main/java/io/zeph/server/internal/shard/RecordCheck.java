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
import java.util.List;
import java.util.Optional;

/** Decides whether a record is its stream's own, and has a shape that sums can rely on. */
final class RecordCheck {
  private RecordCheck() {}

  static Optional<Rejection> of(
      CipherRecord record, byte[] bytes, AnnotatedStream stream, ServiceContext service, long now) {
    StreamShape.Layout layout = stream.layout(record.epoch());
    Optional<MacKey> key = stream.ingestKey(record.epoch(), service.keys());
    if (layout == null || key.isEmpty()) {
      return Optional.of(Rejection.UNKNOWN_EPOCH);
    }
    Node head = record.head().node();
    if (!Tags.hasGmac(bytes, key.get(), head.nonce())) {
      return Optional.of(Rejection.FORGED);
    }
    if (!hasShape(record, layout)) {
      return Optional.of(Rejection.MALFORMED);
    }
    if (!stream.isInEpoch(record)) {
      return Optional.of(Rejection.OUTSIDE_EPOCH);
    }
    long latest = now + service.timing().clockSkew().toMillis();
    if (head.tick() > latest / stream.tickMillis() + 1) {
      return Optional.of(Rejection.FROM_THE_FUTURE);
    }
    return Optional.empty();
  }

  private static boolean hasShape(CipherRecord record, StreamShape.Layout layout) {
    Annotation.Epoch epoch = layout.epoch();
    Node tail = record.tail().node();
    Node head = record.head().node();
    boolean forward = head.inner() ? head.tick() == tail.tick() : head.tick() > tail.tick();
    Bytes link = record.linkSeal();
    int columnMacs = epoch.columnMacsAmong(record.macs().size());
    return forward
        && !head.nonce().equals(tail.nonce())
        && record.values().length() == layout.width()
        && isSeal(record.tail().seal())
        && isSeal(record.head().seal())
        && (columnMacs == 0 || columnMacs == epoch.slots().size())
        && areMacs(record.macs())
        && (link == null || isSeal(link))
        && (record.payloads().isEmpty()
            || record.payloads().size() == epoch.rawAttributes().size());
  }

  private static boolean isSeal(Bytes seal) {
    return seal.length() <= MacKey.TAG_LENGTH;
  }

  private static boolean areMacs(List<Bytes> macs) {
    for (Bytes mac : macs) {
      if (!MacField.isMac(mac)) {
        return false;
      }
    }
    return true;
  }
}
