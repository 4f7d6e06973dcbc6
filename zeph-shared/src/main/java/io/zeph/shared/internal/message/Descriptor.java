package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.Frozen;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * A party's authenticated statement to the trustees that a batch of its streams took part in a
 * window. A trustee derives its masks for those streams' tokens from it. Each stream has its own
 * stretch of the masks, so one that withdraws can be left out without the others.
 *
 * @param members the streams' seats on the roster, in rising order
 * @param tags for each of the plan's trustees, a MAC of the {@link #hash}
 * @param proving a bit set of positions in {@code members}: the tokens that have their stream's
 *     holder bits, and not just zeros in their place
 * @param omitted a bit set of the positions that this token, or this set, leaves out. No tag covers
 *     it.
 */
@Changed(in = 2, was = Descriptor.DescriptorV1.class)
public record Descriptor(
    List<Integer> members, Bytes salt, List<Bytes> tags, Bytes proving, Bytes omitted) {
  public static final int SALT_LENGTH = 16;

  static final int MAX_MEMBERS = 256;
  private static final int MAX_WORDS = 50_000;

  record DescriptorV1(int member, Bytes salt, List<Bytes> tags) implements Frozen<Descriptor> {
    @Override
    public Descriptor upgrade() {
      return new Descriptor(List.of(member), salt, tags, Bytes.EMPTY, Bytes.EMPTY);
    }
  }

  /** How many streams' tokens of a width fit one message. */
  public static int mostMembers(int outputWidth) {
    return Math.max(1, Math.min(MAX_MEMBERS, MAX_WORDS / Math.max(1, outputWidth)));
  }

  /**
   * What masks and tags are bound to. The party computes each leaf from its own knowledge and the
   * trustee takes it from the roster, so a tag verifies only for members that the plan has.
   */
  public Bytes hash(Bytes plan, Window window, IntFunction<Bytes> leafOfMember) {
    BitSet provers = BitSet.valueOf(proving.asBuffer());
    byte[][] each = new byte[members.size()][];
    for (int at = 0; at < each.length; at++) {
      byte[] position =
          ByteBuffer.allocate(2 * Long.BYTES + Integer.BYTES)
              .putLong(window.start())
              .putLong(window.end())
              .putInt(members.get(at))
              .array();
      each[at] =
          Hashes.sha256(
                  provers.get(at) ? "zeph/v1/proving-descriptor" : "zeph/v1/descriptor",
                  plan.toArray(),
                  position,
                  leafOfMember.apply(members.get(at)).toArray(),
                  salt.toArray())
              .toArray();
    }
    return each.length == 1 ? Bytes.wrap(each[0]) : Hashes.sha256("zeph/v1/batch-descriptor", each);
  }

  /** The positions in {@link #members} that are not omitted. */
  public IntStream positions() {
    BitSet absent = BitSet.valueOf(omitted.asBuffer());
    return IntStream.range(0, members.size()).filter(at -> !absent.get(at));
  }

  public boolean provesAt(int position) {
    return position / Byte.SIZE < proving.length()
        && (proving.asBuffer().get(position / Byte.SIZE) >> (position % Byte.SIZE) & 1) == 1;
  }

  public Descriptor with(List<Bytes> trusteeTags) {
    return new Descriptor(members, salt, trusteeTags, proving, omitted);
  }

  /** Omits every member but those at some positions. */
  public Descriptor only(BitSet kept) {
    BitSet absent = new BitSet();
    absent.set(0, members.size());
    absent.andNot(kept);
    return new Descriptor(members, salt, tags, proving, Bytes.wrap(absent.toByteArray()));
  }

  /** Whether it has the size that a set's parts allow for, and names no member twice. */
  public boolean isShapedFor(int trustees, int outputWidth) {
    return !members.isEmpty()
        && members.size() <= mostMembers(outputWidth)
        && IntStream.range(1, members.size()).allMatch(at -> members.get(at - 1) < members.get(at))
        && Math.max(proving.length(), omitted.length())
            <= (members.size() + Byte.SIZE - 1) / Byte.SIZE
        && salt.length() == SALT_LENGTH
        && tags.size() == trustees
        && tags.stream().allMatch(tag -> tag.length() == Format.TAG_LENGTH);
  }
}
