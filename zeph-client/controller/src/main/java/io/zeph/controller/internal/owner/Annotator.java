package io.zeph.controller.internal.owner;

import io.zeph.crypto.internal.Bytes;
import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.party.internal.plan.ByProtocol;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.AnnotationLimits;
import io.zeph.shared.internal.message.CountLayout;
import io.zeph.shared.internal.message.FormerMetadata;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.schema.Schema;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Signs what the transformer may know of a stream, and puts it in the outbox. */
final class Annotator {
  private static final String LAST_VERSION = "annotation version";

  private final PartyContext context;
  private final SchemaStore schemas;
  private final ByProtocol<EnrolmentRules> protocols;

  Annotator(PartyContext context, SchemaStore schemas, ByProtocol<EnrolmentRules> protocols) {
    this.context = context;
    this.schemas = schemas;
    this.protocols = protocols;
  }

  void announce(OwnedStream stream) {
    // The transformer may have a newer policy of a suspended stream than this ledger has.
    if (!stream.isSuspended()) {
      publish(stream, annotationOf(stream));
    }
  }

  /**
   * Announces a change, or refuses one that the transformer would set aside. An owner can always
   * withdraw, and can change a stream that was already past a limit.
   *
   * @param before null for a new stream
   */
  void announceChange(OwnedStream stream, @Nullable StreamState before) {
    Annotation annotation = annotationOf(stream);
    byte[] encoded = Annotation.FORMAT.encode(annotation);
    Optional<String> excess = AnnotationLimits.excess(annotation, encoded.length);
    if (excess.isPresent()
        && (before == null
            || !(withdraws(before, stream.state())
                || excessOf(annotationOf(stream.in(before))).isPresent()))) {
      throw tooLarge(stream.name(), excess.get());
    }
    if (!stream.isSuspended()) {
      publish(stream, annotation, encoded);
    }
  }

  /** Refuses a stream that the transformer would set aside. */
  void requireFits(OwnedStream stream) {
    Optional<String> excess = excessOf(annotationOf(stream));
    if (excess.isPresent()) {
      throw tooLarge(stream.name(), excess.get());
    }
  }

  void announceErased(OwnedStream stream) {
    publish(stream, annotation(stream, Map.of(), List.of(), Policy.ALL_PRIVATE, List.of()));
  }

  static InvalidInputException tooLarge(String stream, String excess) {
    return new InvalidInputException("the stream '" + stream + "' would have " + excess);
  }

  private static boolean withdraws(StreamState before, StreamState after) {
    return after.policy().policy().choices().isEmpty()
        && !before.policy().policy().choices().isEmpty();
  }

  private static Optional<String> excessOf(Annotation annotation) {
    return AnnotationLimits.excess(annotation, Annotation.FORMAT.encode(annotation).length);
  }

  private Annotation annotationOf(OwnedStream stream) {
    StreamState state = stream.state();
    List<Annotation.Epoch> epochs =
        IntStream.rangeClosed(0, state.lastEpoch()).mapToObj(n -> describe(stream, n)).toList();
    // Release 0.1.0 took more metadata than its transformer did. That must not outlast a change.
    List<FormerMetadata> former =
        state.formerMetadata().stream()
            .map(
                each ->
                    AnnotationLimits.excess(each.values()).isEmpty()
                        ? each
                        : new FormerMetadata(each.untilMillis(), Map.of()))
            .toList();
    return annotation(stream, state.metadata(), former, state.policy().policy(), epochs);
  }

  private Annotation annotation(
      OwnedStream stream,
      Map<String, String> metadata,
      List<FormerMetadata> formerMetadata,
      Policy policy,
      List<Annotation.Epoch> epochs) {
    Topics topics = context.settings().topics();
    Schema schema = schemas.of(stream.state(), stream.state().lastEpoch());
    Bytes certificate = Objects.requireNonNull(stream.owner().certificate(context.ledger()));
    return new Annotation(
        topics.deployment(),
        stream.name(),
        nextVersion(),
        certificate,
        schema.name(),
        schema.tickMillis(),
        schema.skipTicks(),
        metadata,
        policy,
        policy.backfill() ? 0 : stream.state().unchangedSince(),
        epochs,
        formerMetadata,
        stream.owner().delegation(topics.deployment(), certificate));
  }

  private void publish(OwnedStream stream, Annotation annotation) {
    publish(stream, annotation, Annotation.FORMAT.encode(annotation));
  }

  private void publish(OwnedStream stream, Annotation annotation, byte[] encoded) {
    Rejections.onAnnounced(context, stream, annotation.version());
    Bytes body = Bytes.wrap(encoded);
    SignedAnnotation signed =
        new SignedAnnotation(body, stream.owner().keys().sign(SignedAnnotation.LABEL, body));
    byte[] message = SignedAnnotation.FORMAT.encode(signed);
    context
        .outbox()
        .add(
            new OutgoingRecord(
                context.settings().topics().records(), stream.name(), Bytes.of(message)));
    if (annotation.erased()) {
      new Retractions(context).keep(stream.owner(), message);
    }
  }

  /** Follows the clock, so that a restored ledger passes the versions that it has forgotten. */
  long nextVersion() {
    long last = Long.parseLong(context.ledger().setting(LAST_VERSION).orElse("0"));
    long version = Math.max(last + 1, context.now() * 1000);
    context.ledger().putSetting(LAST_VERSION, Long.toString(version));
    return version;
  }

  /** Makes all later versions higher than one of another ledger. */
  void pass(long version) {
    context.ledger().putSetting(LAST_VERSION, Long.toString(Math.max(version, nextVersion())));
  }

  private Annotation.Epoch describe(OwnedStream stream, int number) {
    StreamState.Epoch epoch = stream.state().epochs().get(number);
    Bytes ingestKey =
        context
            .service()
            .keys()
            .seal(
                Annotation.INGEST_KEY_LABEL,
                Annotation.ingestKeyContext(
                    context.settings().topics().deployment(), stream.name(), number),
                stream.keys(number).auth().ingestKey().expose(),
                context.random());
    Schema schema = schemas.of(stream.state(), number);
    List<Annotation.Slot> slots =
        schema.columns().stream()
            .map(column -> new Annotation.Slot(column.id(), column.width()))
            .toList();
    return new Annotation.Epoch(
        number,
        epoch.fromTick(),
        slots,
        epoch.rawAttributes(),
        epoch.perEvent(),
        ingestKey,
        protocols.all().stream()
            .flatMap(rules -> rules.registration(stream, number).stream())
            .findFirst()
            .orElse(null),
        epoch.provesCounts() ? CountLayout.strides(schema) : List.of());
  }
}
