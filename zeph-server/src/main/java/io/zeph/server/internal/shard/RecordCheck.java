package io.zeph.server.internal.shard;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Position;
import io.zeph.crypto.internal.auth.MacField;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.message.Registration;
import io.zeph.shared.internal.message.Report;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.report.ReportTerms;
import io.zeph.shared.internal.wire.Format;
import java.util.Optional;

/**
 * Decides whether a record or a report is its stream's own, and has a shape that sums can rely on.
 */
final class RecordCheck {
  private RecordCheck() {}

  static Optional<Rejection> of(
      CipherRecord record,
      byte[] bytes,
      AnnotatedStream enrolment,
      ServiceContext service,
      long now) {
    Optional<Annotation.Epoch> epoch = enrolment.epoch(record.epoch());
    Optional<MacKey> key = epoch.flatMap(found -> enrolment.ingestKey(found, service.keys()));
    if (key.isEmpty()) {
      return Optional.of(Rejection.UNKNOWN_EPOCH);
    }
    Node head = record.head().node();
    if (!key.get()
        .verifyGmac(head.nonce(), bytes, Format.taggedLength(bytes), Format.tagOf(bytes))) {
      return Optional.of(Rejection.FORGED);
    }
    if (!hasShape(record, epoch.get())) {
      return Optional.of(Rejection.MALFORMED);
    }
    if (!enrolment.isInEpoch(record)) {
      return Optional.of(Rejection.OUTSIDE_EPOCH);
    }
    long latest = now + service.timing().clockSkew().toMillis();
    if (head.tick() > latest / enrolment.annotation().tickMillis() + 1) {
      return Optional.of(Rejection.FROM_THE_FUTURE);
    }
    return Optional.empty();
  }

  /** Its proofs are left to {@link ReportTallies}, which verifies many at once. */
  static Optional<Rejection> of(
      Report report, byte[] bytes, AnnotatedStream enrolment, ServiceContext service, long now) {
    Optional<Annotation.Epoch> epoch = enrolment.epoch(report.epoch());
    Optional<MacKey> key = epoch.flatMap(found -> enrolment.ingestKey(found, service.keys()));
    Registration registration = epoch.map(Annotation.Epoch::registration).orElse(null);
    if (key.isEmpty() || registration == null) {
      return Optional.of(Rejection.UNKNOWN_EPOCH);
    }
    if (!key.get().verifyHmac(bytes, Format.taggedLength(bytes), Format.tagOf(bytes))) {
      return Optional.of(Rejection.FORGED);
    }
    Window round = report.round();
    ReportTerms terms = registration.device().terms();
    if (round.start() < 0
        || round.end() < round.start()
        || round.length() != terms.roundMillis()
        || round.start() % terms.roundMillis() != 0) {
      return Optional.of(Rejection.MALFORMED);
    }
    if (round.end() > now + service.timing().clockSkew().toMillis() + terms.tickMillis()) {
      return Optional.of(Rejection.FROM_THE_FUTURE);
    }
    return enrolment
            .annotation()
            .isInEpoch(
                report.epoch(),
                Position.border(round.start() / terms.tickMillis()),
                Position.border(round.end() / terms.tickMillis()))
        ? Optional.empty()
        : Optional.of(Rejection.OUTSIDE_EPOCH);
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
