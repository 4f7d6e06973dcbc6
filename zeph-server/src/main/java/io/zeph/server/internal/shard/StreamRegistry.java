package io.zeph.server.internal.shard;

import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.identity.UntrustedException;
import io.zeph.crypto.internal.identity.WeakKeyException;
import io.zeph.server.internal.runtime.Caches;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.StreamMaps;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.AnnotationLimits;
import io.zeph.shared.internal.message.Delegation;
import io.zeph.shared.internal.message.FormerMetadata;
import io.zeph.shared.internal.message.Registration;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.text.Names;
import io.zeph.shared.internal.wire.FormatId;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** The streams of one partition. A stream's id belongs to the first owner who annotates it. */
public final class StreamRegistry {
  private static final int SHARED_SHAPES = 4096;

  /** An annotation whose signature and certificate were checked when it arrived. */
  record StoredStream(String owner, Annotation annotation) {}

  private final ServiceContext service;
  private final int partition;
  private final Table<StoredStream> table;
  private final HeldErasures held;
  private final Map<StreamShape.Terms, StreamShape> shapes = Caches.map(SHARED_SHAPES);

  /** Unbounded, since all streams send in turn, and a cache of fewer would never hit. */
  private final StreamMaps.Column<AnnotatedStream> seen;

  StreamRegistry(ServiceContext service, int partition, Store store, StreamMaps maps) {
    this.seen = maps.newMap();
    this.service = service;
    this.partition = partition;
    this.table = new Table<>(store, FormatId.STREAM, StoredStream.class);
    this.held = new HeldErasures(store);
  }

  public Optional<AnnotatedStream> find(String stream) {
    AnnotatedStream known = seen.get(stream);
    return known != null
        ? Optional.of(known)
        : annotation(stream).map(annotation -> remember(stream, annotation));
  }

  /** Reads a stream's whole annotation from the store. */
  public Optional<Annotation> annotation(String stream) {
    return Names.isValid(stream)
        ? table.get(Key.of(stream)).map(StoredStream::annotation)
        : Optional.empty();
  }

  private AnnotatedStream remember(String id, Annotation annotation) {
    AnnotatedStream stream =
        new AnnotatedStream(
            this, id, shapes.computeIfAbsent(StreamShape.Terms.of(annotation), StreamShape::new));
    seen.put(id, stream);
    return stream;
  }

  /** Verifies and stores an annotation, and passes it on if it is newer than the last. */
  Optional<Rejection> annotate(SignedAnnotation signed, long now, Consumer<Annotation> changed) {
    Annotation annotation = signed.annotation();
    if (AnnotationLimits.excess(annotation, signed.body().length()).isPresent()) {
      return Optional.of(Rejection.TOO_LARGE);
    }
    if (!annotation.deployment().equals(service.topics().deployment()) || !isSane(annotation)) {
      return Optional.of(Rejection.MALFORMED);
    }
    if (service.partitions().ofStream(annotation.stream()) != partition) {
      return Optional.of(Rejection.WRONG_PARTITION);
    }
    Optional<StoredStream> known = table.get(Key.of(annotation.stream()));
    // An owner can leave with a certificate that has lapsed.
    Optional<Identity> owner =
        certifiedOwner(annotation, now)
            .or(
                () ->
                    known
                        .filter(last -> annotation.erased() && !last.annotation().erased())
                        .map(last -> Trust.parseUnverified(last.annotation().certificate())));
    if (owner.isEmpty()) {
      return Optional.of(Rejection.UNTRUSTED_CERTIFICATE);
    }
    if (!owner.get().keys().verify(SignedAnnotation.LABEL, signed.body(), signed.signature())) {
      return Optional.of(Rejection.FORGED);
    }
    if (known.isPresent() && !known.get().owner().equals(owner.get().name())) {
      return Optional.of(Rejection.STREAM_TAKEN);
    }
    if (service.trust().isRevoked(owner.get())) {
      held.hold(annotation.stream(), signed, now);
    } else if (known.isEmpty() || replaces(annotation, owner.get(), known.get().annotation())) {
      store(owner.get().name(), annotation);
      changed.accept(annotation);
    } else if (annotation.erased() && annotation.equals(known.get().annotation())) {
      // It is sent again after a loss, which may have been the policy manager's.
      changed.accept(annotation);
    }
    return Optional.empty();
  }

  long dueAt() {
    return held.dueAt();
  }

  /** Stores an erasure whose wait is over, if there is one, and returns it. */
  Optional<SignedAnnotation> eraseDue(long now) {
    Optional<SignedAnnotation> due = held.due(now);
    due.map(SignedAnnotation::annotation)
        .ifPresent(
            erasure -> store(table.get(Key.of(erasure.stream())).orElseThrow().owner(), erasure));
    return due;
  }

  private void store(String owner, Annotation annotation) {
    table.put(Key.of(annotation.stream()), new StoredStream(owner, annotation));
    seen.remove(annotation.stream());
    held.remove(annotation.stream());
  }

  /**
   * A higher version replaces a lower. So does any version under a new key once the old one is
   * revoked, since a thief may have used the highest number.
   */
  private boolean replaces(Annotation next, Identity signer, Annotation last) {
    if (next.version() > last.version()) {
      return true;
    }
    Identity earlier = Trust.parseUnverified(last.certificate());
    return service.trust().isRevoked(earlier) && !earlier.keys().equals(signer.keys());
  }

  /**
   * Whether a rejected annotation is signed by its own certificate's key, and is newer than the
   * stored one. Only then is its controller told, so that forgeries and old copies cause no
   * notices.
   */
  boolean isSendersLatest(SignedAnnotation signed) {
    Annotation annotation = signed.annotation();
    Identity claimed;
    try {
      claimed = Trust.parseUnverified(annotation.certificate());
    } catch (IllegalArgumentException e) {
      return false;
    }
    return annotation.deployment().equals(service.topics().deployment())
        && table
            .get(Key.of(annotation.stream()))
            .filter(known -> known.owner().equals(claimed.name()))
            .filter(known -> known.annotation().version() >= annotation.version())
            .isEmpty()
        && claimed.keys().verify(SignedAnnotation.LABEL, signed.body(), signed.signature());
  }

  private Optional<Identity> certifiedOwner(Annotation annotation, long now) {
    try {
      Identity owner =
          service.trust().verify(annotation.certificate(), Role.OWNER, Instant.ofEpochMilli(now));
      Delegation delegation = annotation.delegation();
      // A key that nobody can agree with would spoil every plan that lists it, and an owner whom
      // the parties do not count could leave a set below its floor.
      service.agreement(Delegation.partyOf(owner, delegation));
      return Optional.of(owner)
          .filter(
              same ->
                  delegation == null
                      || (delegation.outlasts(owner)
                          && delegation.isSignedBy(owner, annotation.deployment())));
    } catch (UntrustedException | WeakKeyException e) {
      return Optional.empty();
    }
  }

  private static boolean isSane(Annotation annotation) {
    long changedAt = Long.MIN_VALUE;
    for (FormerMetadata former : annotation.formerMetadata()) {
      if (former.untilMillis() <= changedAt) {
        return false;
      }
      changedAt = former.untilMillis();
    }
    for (Annotation.Epoch epoch : annotation.epochs()) {
      long width = 0;
      for (Annotation.Slot slot : epoch.slots()) {
        width += slot.width() > 0 ? slot.width() : Integer.MAX_VALUE;
      }
      Registration registration = epoch.registration();
      if (registration != null
          && (epoch.number() < 0
              || !registration.isModest()
              || registration.device().terms().tickMillis() != annotation.tickMillis())) {
        return false;
      }
      if (width > Schema.MAX_WIDTH || epoch.fromTick() >>> Node.TICK_BITS != 0) {
        return false;
      }
    }
    return true;
  }
}
