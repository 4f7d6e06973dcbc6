package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.Position;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.text.Names;
import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.Frozen;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A controller's public statement about a stream. It travels in the stream's partition of the
 * records topic, ahead of the records that need it.
 *
 * @param version rises with every change
 * @param policySinceMillis windows that start earlier may be refused for an earlier policy
 * @param epochs the master secrets so far, oldest first; empty once the stream is erased
 * @param formerMetadata oldest first
 * @param delegation null if the owner is its own party
 */
@Changed(in = 2, was = Annotation.AnnotationV1.class)
public record Annotation(
    String deployment,
    String stream,
    long version,
    Bytes certificate,
    String schema,
    long tickMillis,
    long skipTicks,
    Map<String, String> metadata,
    Policy policy,
    long policySinceMillis,
    List<Epoch> epochs,
    List<FormerMetadata> formerMetadata,
    @Nullable Delegation delegation) {

  public static final Format<Annotation> FORMAT =
      Format.of(FormatId.ANNOTATION_BODY, Annotation.class);

  /** Each record is held against all of them. */
  public static final int MAX_EPOCHS = 1000;

  /** The label under which an ingest key is sealed to the service. */
  public static final String INGEST_KEY_LABEL = "zeph/v1/ingest-key-envelope";

  /** Where a column is in a record follows from the widths of the slots before it. */
  public record Slot(Bytes column, int width) {}

  /**
   * The time of one master secret, which lasts until the next epoch's first tick.
   *
   * @param registration null unless the device sends two-server reports
   * @param countStrides for each slot the distance between its counts, or 0 if it has none; empty
   *     unless the device proves counts
   */
  @Changed(in = 2, was = EpochV1.class)
  public record Epoch(
      int number,
      long fromTick,
      List<Slot> slots,
      List<String> rawAttributes,
      boolean perEvent,
      Bytes sealedIngestKey,
      @Nullable Registration registration,
      List<Integer> countStrides) {
    public Epoch {
      if (!countStrides.isEmpty() && countStrides.size() != slots.size()) {
        throw new IllegalArgumentException("each slot has a stride, or none has");
      }
      for (int i = 0; i < countStrides.size(); i++) {
        int stride = countStrides.get(i);
        if (stride < 0 || (stride > 0 && slots.get(i).width() % stride != 0)) {
          throw new IllegalArgumentException("a slot is made of whole cells");
        }
      }
    }

    /** For a device that proves no counts. */
    public Epoch(
        int number,
        long fromTick,
        List<Slot> slots,
        List<String> rawAttributes,
        boolean perEvent,
        Bytes sealedIngestKey,
        @Nullable Registration registration) {
      this(
          number,
          fromTick,
          slots,
          rawAttributes,
          perEvent,
          sealedIngestKey,
          registration,
          List.of());
    }

    public int width() {
      return slots.stream().mapToInt(Slot::width).sum();
    }

    /** Whether each record has a MAC over its counts, which the controller can verify. */
    public boolean provesCounts() {
      return !countStrides.isEmpty();
    }

    /** How many of a record's homomorphic MACs belong to columns, if it has so many in all. */
    public int columnMacsAmong(int macs) {
      return provesCounts() ? macs - 1 : macs;
    }
  }

  record EpochV1(
      int number,
      long fromTick,
      List<Slot> slots,
      List<String> rawAttributes,
      boolean perEvent,
      Bytes sealedIngestKey,
      @Nullable Registration registration)
      implements Frozen<Epoch> {
    @Override
    public Epoch upgrade() {
      return new Epoch(
          number, fromTick, slots, rawAttributes, perEvent, sealedIngestKey, registration);
    }
  }

  record AnnotationV1(
      String deployment,
      String stream,
      long version,
      Bytes certificate,
      String schema,
      long tickMillis,
      long skipTicks,
      Map<String, String> metadata,
      Policy policy,
      long policySinceMillis,
      List<Epoch> epochs)
      implements Frozen<Annotation> {
    @Override
    public Annotation upgrade() {
      return new Annotation(
          deployment,
          stream,
          version,
          certificate,
          schema,
          tickMillis,
          skipTicks,
          metadata,
          policy,
          policySinceMillis,
          epochs);
    }
  }

  /** For a stream whose metadata has never changed, and whose owner is its own party. */
  public Annotation(
      String deployment,
      String stream,
      long version,
      Bytes certificate,
      String schema,
      long tickMillis,
      long skipTicks,
      Map<String, String> metadata,
      Policy policy,
      long policySinceMillis,
      List<Epoch> epochs) {
    this(
        deployment,
        stream,
        version,
        certificate,
        schema,
        tickMillis,
        skipTicks,
        metadata,
        policy,
        policySinceMillis,
        epochs,
        List.of(),
        null);
  }

  public Annotation {
    if (!Names.isValid(stream) || tickMillis <= 0 || skipTicks <= 0) {
      throw new IllegalArgumentException("an annotation needs a stream id, a tick and a skip");
    }
  }

  /** Binds a sealed ingest key to its stream and epoch, so that nobody can claim another's. */
  public static Bytes ingestKeyContext(String deployment, String stream, int epoch) {
    return Bytes.of(
        Hashes.frame(
            deployment,
            stream.getBytes(StandardCharsets.UTF_8),
            ByteBuffer.allocate(Integer.BYTES).putInt(epoch).array()));
  }

  public Map<String, String> metadataAt(long millis) {
    return FormerMetadata.inForce(formerMetadata, metadata, millis);
  }

  public boolean erased() {
    return epochs.isEmpty();
  }

  public List<Registration> registrations() {
    return epochs.stream().flatMap(epoch -> Stream.ofNullable(epoch.registration())).toList();
  }

  public Optional<Epoch> epoch(int number) {
    for (Epoch epoch : epochs) {
      if (epoch.number() == number) {
        return Optional.of(epoch);
      }
    }
    return Optional.empty();
  }

  /** Whether a chain lies in its epoch's time. A stolen device goes on past the end. */
  public boolean isInEpoch(int number, Position from, Position until) {
    return isInEpoch(epochs, number, from, until);
  }

  public static boolean isInEpoch(List<Epoch> epochs, int number, Position from, Position until) {
    boolean started = false;
    for (Epoch epoch : epochs) {
      if (epoch.number() == number) {
        started = from.tick() >= epoch.fromTick();
      } else if (epoch.number() > number && until.isAfterBorder(epoch.fromTick())) {
        return false;
      }
    }
    return started;
  }
}
