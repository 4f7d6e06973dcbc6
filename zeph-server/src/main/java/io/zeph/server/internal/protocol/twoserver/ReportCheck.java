package io.zeph.server.internal.protocol.twoserver;

import io.zeph.crypto.internal.Position;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.Tags;
import io.zeph.server.internal.shard.AnnotatedStream;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.Registration;
import io.zeph.shared.internal.message.Report;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.report.ReportTerms;
import java.util.Optional;

/**
 * Decides whether a report is its stream's own, and for a round that the device has. Its proofs are
 * left to {@link ReportBatch}, which verifies many at once.
 */
final class ReportCheck {
  private ReportCheck() {}

  static Optional<Rejection> of(
      Report report, byte[] bytes, AnnotatedStream stream, ServiceContext service, long now) {
    Optional<Annotation.Epoch> epoch = stream.epoch(report.epoch());
    Optional<MacKey> key = stream.ingestKey(report.epoch(), service.keys());
    Registration registration = epoch.map(Annotation.Epoch::registration).orElse(null);
    if (key.isEmpty() || registration == null) {
      return Optional.of(Rejection.UNKNOWN_EPOCH);
    }
    if (!Tags.hasHmac(bytes, key.get())) {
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
    return stream.isInEpoch(
            report.epoch(),
            Position.border(round.start() / terms.tickMillis()),
            Position.border(round.end() / terms.tickMillis()))
        ? Optional.empty()
        : Optional.of(Rejection.OUTSIDE_EPOCH);
  }
}
