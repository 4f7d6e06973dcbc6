package io.zeph.controller.internal.owner;

import io.zeph.controller.DeviceOptions;
import io.zeph.crypto.internal.Bytes;
import io.zeph.party.internal.runtime.TimeBounds;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.PolicyRefusedException;
import io.zeph.shared.internal.message.AnnotationLimits;
import io.zeph.shared.internal.text.Names;
import io.zeph.shared.internal.text.Suggestions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Takes an owner's streams out of one ledger, and puts them into another. */
public final class StreamTransfer {

  /**
   * An owner's streams between two ledgers.
   *
   * @param version higher than that of any annotation or command of the old ledger
   * @param schemas the versions that the streams use. Each epoch's schema version is a place in
   *     this list.
   */
  public record Streams(long version, List<String> schemas, Map<String, StreamState> states) {}

  private final SchemaStore schemas;
  private final OwnerStore owners;
  private final StreamEditor editor;
  private final Annotator annotator;
  private final Consumer<HostedOwner> requireCertified;

  StreamTransfer(
      SchemaStore schemas,
      OwnerStore owners,
      StreamEditor editor,
      Annotator annotator,
      Consumer<HostedOwner> requireCertified) {
    this.schemas = schemas;
    this.owners = owners;
    this.editor = editor;
    this.annotator = annotator;
    this.requireCertified = requireCertified;
  }

  /** Refuses what no ledger could take, while the owner can still change it. */
  public Streams pack(HostedOwner owner) {
    requireCertified.accept(owner);
    List<String> texts = new ArrayList<>();
    Map<String, StreamState> states = new TreeMap<>();
    for (OwnedStream stream : owner.streams()) {
      if (stream.isSuspended()) {
        throw new PolicyRefusedException(
            "the stream %s is suspended after a restore: confirm its policy and device first"
                .formatted(Suggestions.quote(stream.name())));
      }
      annotator.requireFits(stream.in(withNextEpoch(stream, null)));
      states.put(
          stream.name(),
          inherited(
              editor.retired(stream),
              epoch -> placeIn(texts, schemas.of(stream.state(), epoch).yaml())));
    }
    return new Streams(annotator.nextVersion(), texts, states);
  }

  /** Deletes the owner as an erasure does, but the transformer keeps the streams. */
  public void forget(HostedOwner owner) {
    owners.erase(owner);
  }

  /** Empty unless this was sealed to the owner, under this label and context. */
  public Optional<byte[]> open(HostedOwner owner, String label, Bytes sealedFor, Bytes sealed) {
    return owner.keys().open(label, sealedFor, sealed);
  }

  /** Stores the streams with the epochs that they have had. {@link #resume} must follow. */
  public List<OwnedStream> unpack(HostedOwner owner, Streams streams) {
    requireCertified.accept(owner);
    if (owner.streams().size() + streams.states().size() > AnnotationLimits.MAX_STREAMS_PER_OWNER) {
      throw new InvalidInputException(
          "the owner '%s' can have at most %s streams"
              .formatted(owner.name(), AnnotationLimits.MAX_STREAMS_PER_OWNER));
    }
    // Every owner's annotations share the counter, which must not come near an overflow.
    if (streams.version() / 1000 > TimeBounds.END_OF_TIME) {
      throw new InvalidInputException("the file is dated after the year 9999");
    }
    annotator.pass(streams.version());
    List<Integer> versions = streams.schemas().stream().map(schemas::inherit).toList();
    List<OwnedStream> stored = new ArrayList<>();
    new TreeMap<>(streams.states())
        .forEach(
            (name, state) -> {
              if (owners.findStream(Names.require("stream", name)).isPresent()) {
                throw new InvalidInputException("the stream '" + name + "' already exists");
              }
              stored.add(
                  owners.store(
                      owner,
                      name,
                      inherited(
                          state,
                          epoch -> versions.get(state.epochs().get(epoch).schemaVersion()))));
            });
    return stored;
  }

  /**
   * Gives a stream its first epoch in this ledger, and announces it. All of the owner's streams and
   * spending must be there, since they decide what a two-server device may report.
   */
  public void resume(OwnedStream stream, @Nullable Instant border) {
    annotator.announceChange(
        owners.put(stream.owner(), stream.name(), withNextEpoch(stream, border)), null);
  }

  public void suspend(OwnedStream stream) {
    owners
        .suspensions()
        .suspend(stream.name(), "an owner was imported into a ledger that has lost commits");
  }

  /** The device stays the same one, and so keeps its options. */
  private StreamState withNextEpoch(OwnedStream stream, @Nullable Instant border) {
    StreamState.Epoch last = stream.state().epochs().get(stream.state().lastEpoch());
    return editor.withDevice(
        stream,
        border,
        new DeviceOptions(last.rawAttributes(), last.perEvent(), !last.provesCounts()));
  }

  private static StreamState inherited(StreamState state, IntUnaryOperator versionOfEpoch) {
    List<StreamState.Epoch> epochs =
        IntStream.rangeClosed(0, state.lastEpoch())
            .mapToObj(
                epoch -> state.epochs().get(epoch).asInherited(versionOfEpoch.applyAsInt(epoch)))
            .toList();
    return new StreamState(
        state.schema(),
        state.salt(),
        state.metadata(),
        state.policies(),
        epochs,
        state.formerMetadata());
  }

  private static int placeIn(List<String> texts, String text) {
    if (!texts.contains(text)) {
      texts.add(text);
    }
    return texts.indexOf(text);
  }
}
