package io.zeph.server.internal.shard;

import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.CipherRecord;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** A stream's verified annotation, with the ingest keys that have been opened so far. */
final class Enrolment {
  private static final int INGEST_KEY_MIN_BYTES = 16;

  private final Annotation annotation;
  private final Map<Integer, Optional<MacKey>> ingestKeys = new HashMap<>();
  private final Allowance allowance = new Allowance();

  Enrolment(Annotation annotation) {
    this.annotation = annotation;
  }

  Annotation annotation() {
    return annotation;
  }

  Allowance allowance() {
    return allowance;
  }

  Optional<Annotation.Epoch> epoch(int number) {
    return annotation.epochs().stream().filter(epoch -> epoch.number() == number).findFirst();
  }

  /** Whether a record lies in its epoch's time. A stolen device goes on past the end. */
  boolean isInEpoch(CipherRecord record) {
    boolean started = false;
    for (Annotation.Epoch epoch : annotation.epochs()) {
      if (epoch.number() == record.epoch()) {
        started = record.tail().node().tick() >= epoch.fromTick();
      } else if (epoch.number() > record.epoch()
          && record.head().node().position() > 2 * epoch.fromTick()) {
        return false;
      }
    }
    return started;
  }

  Optional<MacKey> ingestKey(Annotation.Epoch epoch, PrivateKeys service) {
    return ingestKeys.computeIfAbsent(
        epoch.number(),
        number ->
            service
                .open(
                    Annotation.INGEST_KEY_LABEL,
                    Annotation.ingestKeyContext(
                        annotation.deployment(), annotation.stream(), number),
                    epoch.sealedIngestKey())
                .filter(key -> key.length >= INGEST_KEY_MIN_BYTES)
                .map(key -> MacKey.of(Secret.of(key))));
  }
}
