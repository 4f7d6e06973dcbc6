package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.proof.Commitments;
import io.zeph.shared.internal.schema.SensorTerms;
import io.zeph.shared.internal.wire.DigestInput;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What a sensor signs for one batch of ticks. It hides the readings, and shows which ticks have
 * one.
 *
 * @param sensor the id of its keys
 * @param counter 0 for a sensor's first batch, and then rising by one, across all credentials
 * @param previous the {@link SignedHeader#hash} of its last header, or empty if there was none
 */
public record SensorHeader(
    String deployment,
    Bytes sensor,
    String stream,
    long counter,
    long fromTick,
    int ticks,
    List<Part> parts,
    Bytes previous) {
  public static final Format<SensorHeader> FORMAT =
      Format.of(FormatId.SENSOR_HEADER, SensorHeader.class);

  /** The most bytes that a signed header takes beside its parts, and that each part adds. */
  public static final int MAX_FIXED_BYTES = 480;

  public static final int PART_BYTES = 90;

  private static final int HASH_LENGTH = 32;

  /**
   * One attribute's readings.
   *
   * @param layout see {@link ProvedFunction.Input#layout}
   * @param present a {@link BitSet} of the ticks that have a reading
   */
  public record Part(Bytes layout, Bytes present, Bytes commitment) {
    public BitSet presentTicks() {
      return BitSet.valueOf(present.asBuffer());
    }
  }

  public SensorHeader {
    parts = List.copyOf(parts);
    if (counter < 0
        || previous.length() != (counter == 0 ? 0 : HASH_LENGTH)
        || ticks < 1
        || ticks > SensorTerms.MAX_BATCH_TICKS
        || fromTick < 0
        || fromTick > (1L << Node.TICK_BITS) - 1 - ticks
        || parts.size() > SensorTerms.MAX_ATTRIBUTES
        || parts.stream().map(Part::layout).distinct().count() < parts.size()
        || !parts.stream().allMatch(part -> fits(part, ticks))) {
      throw new IllegalArgumentException("this is no header of a batch");
    }
  }

  public long untilTick() {
    return fromTick + ticks;
  }

  /** Where an attribute is among the parts, or -1. */
  public int indexOf(Bytes layout) {
    return parts.stream().map(Part::layout).toList().indexOf(layout);
  }

  /** A hash of all but the commitments, whose blindings derive from it. */
  public Bytes digestWithoutCommitments() {
    DigestInput in = new DigestInput(FormatId.SENSOR_HEADER);
    return in.text(deployment)
        .bytes(sensor)
        .text(stream)
        .number(counter)
        .number(fromTick)
        .number(ticks)
        .list(parts, part -> in.bytes(part.layout()).bytes(part.present()))
        .bytes(previous)
        .sha256("zeph/v2/sensor-header-terms");
  }

  public SensorHeader withCommitments(List<Bytes> commitments) {
    List<Part> filled =
        IntStream.range(0, parts.size())
            .mapToObj(
                i -> new Part(parts.get(i).layout(), parts.get(i).present(), commitments.get(i)))
            .toList();
    return new SensorHeader(deployment, sensor, stream, counter, fromTick, ticks, filled, previous);
  }

  private static boolean fits(Part part, int ticks) {
    return part.layout().length() == HASH_LENGTH
        && part.present().length() <= (ticks + 7) / Byte.SIZE
        && part.presentTicks().length() <= ticks
        && part.commitment().length() <= Commitments.LENGTH;
  }
}
