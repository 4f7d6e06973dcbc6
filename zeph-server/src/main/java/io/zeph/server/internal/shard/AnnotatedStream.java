package io.zeph.server.internal.shard;

import io.zeph.crypto.internal.Position;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.CipherRecord;
import java.util.BitSet;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a shard holds in memory for each stream: the part of its verified annotation that a record
 * needs, and the ingest keys that have been opened so far.
 */
public final class AnnotatedStream {
  private static final int INGEST_KEY_MIN_BYTES = 16;

  private static final long NOTICE_SPACING_MILLIS = 60_000;

  private final StreamRegistry registry;
  private final String id;
  private final StreamShape shape;
  private final RecordRateLimit rateLimit = new RecordRateLimit();

  // By the place of their epochs.
  private final @Nullable MacKey[] ingestKeys;
  private @Nullable BitSet uselessKeys;

  private long nextNoticeAt = Long.MIN_VALUE;

  /** The records that were read in vain since the stream last completed a closed window. */
  int lateRereads;

  AnnotatedStream(StreamRegistry registry, String id, StreamShape shape) {
    this.registry = registry;
    this.id = id;
    this.shape = shape;
    ingestKeys = new MacKey[shape.terms().epochs().size()];
  }

  /** Reads the store, which is too slow to do for each record. */
  public Annotation annotation() {
    return registry.annotation(id).orElseThrow();
  }

  public String id() {
    return id;
  }

  public long tickMillis() {
    return shape.terms().tickMillis();
  }

  long skipTicks() {
    return shape.terms().skipTicks();
  }

  boolean erased() {
    return ingestKeys.length == 0;
  }

  /** A flood of bad records must not become a flood of notices about them. */
  boolean takeNotice(long now) {
    if (erased() || now < nextNoticeAt) {
      return false;
    }
    nextNoticeAt = now + NOTICE_SPACING_MILLIS;
    return true;
  }

  RecordRateLimit rateLimit() {
    return rateLimit;
  }

  /** Without its sealed key. */
  public Optional<Annotation.Epoch> epoch(int number) {
    return Optional.ofNullable(layout(number)).map(StreamShape.Layout::epoch);
  }

  StreamShape.@Nullable Layout layout(int epoch) {
    return shape.layout(epoch);
  }

  boolean isInEpoch(CipherRecord record) {
    return isInEpoch(record.epoch(), record.tail().node(), record.head().node());
  }

  public boolean isInEpoch(int number, Position from, Position until) {
    return Annotation.isInEpoch(shape.terms().epochs(), number, from, until);
  }

  /** Empty if there is no such epoch, or its key does not open. */
  public Optional<MacKey> ingestKey(int epoch, PrivateKeys service) {
    StreamShape.Layout layout = layout(epoch);
    if (layout == null) {
      return Optional.empty();
    }
    int place = layout.place();
    if (ingestKeys[place] == null && (uselessKeys == null || !uselessKeys.get(place))) {
      ingestKeys[place] = open(epoch, service).orElse(null);
      if (ingestKeys[place] == null) {
        uselessKeys = Objects.requireNonNullElseGet(uselessKeys, BitSet::new);
        uselessKeys.set(place);
      }
    }
    return Optional.ofNullable(ingestKeys[place]);
  }

  private Optional<MacKey> open(int epoch, PrivateKeys service) {
    Annotation annotation = annotation();
    return service
        .open(
            Annotation.INGEST_KEY_LABEL,
            Annotation.ingestKeyContext(annotation.deployment(), id, epoch),
            annotation.epoch(epoch).orElseThrow().sealedIngestKey())
        .filter(key -> key.length >= INGEST_KEY_MIN_BYTES)
        .map(key -> MacKey.of(Secret.of(key)));
  }
}
