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
public final class AnnotatedStream {
  private static final int INGEST_KEY_MIN_BYTES = 16;

  private static final long NOTICE_SPACING_MILLIS = 60_000;

  private final Annotation annotation;
  private final Map<Integer, Optional<MacKey>> ingestKeys = new HashMap<>();
  private final RecordRateLimit rateLimit = new RecordRateLimit();

  private long nextNoticeAt = Long.MIN_VALUE;

  /** The records that were read in vain since the stream last completed a closed window. */
  int lateRereads;

  AnnotatedStream(Annotation annotation) {
    this.annotation = annotation;
  }

  public Annotation annotation() {
    return annotation;
  }

  /** A flood of bad records must not become a flood of notices about them. */
  boolean takeNotice(long now) {
    if (annotation.erased() || now < nextNoticeAt) {
      return false;
    }
    nextNoticeAt = now + NOTICE_SPACING_MILLIS;
    return true;
  }

  RecordRateLimit rateLimit() {
    return rateLimit;
  }

  public Optional<Annotation.Epoch> epoch(int number) {
    return annotation.epoch(number);
  }

  boolean isInEpoch(CipherRecord record) {
    return annotation.isInEpoch(record.epoch(), record.tail().node(), record.head().node());
  }

  public Optional<MacKey> ingestKey(Annotation.Epoch epoch, PrivateKeys service) {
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
