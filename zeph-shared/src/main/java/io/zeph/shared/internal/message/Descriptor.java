package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.Frozen;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * A controller's authenticated statement to the trustees that one of its streams took part in a
 * window. A trustee derives its mask for that stream's token from it.
 *
 * @param member the stream's index on the roster
 * @param tags for each of the plan's trustees, a MAC of the {@link #hash}
 * @param proves whether the token has the stream's holder bits, and not just zeros in their place
 */
@Changed(in = 2, was = Descriptor.DescriptorV1.class)
public record Descriptor(int member, Bytes salt, List<Bytes> tags, boolean proves) {
  public static final int SALT_LENGTH = 16;

  public Descriptor(int member, Bytes salt, List<Bytes> tags) {
    this(member, salt, tags, false);
  }

  record DescriptorV1(int member, Bytes salt, List<Bytes> tags) implements Frozen<Descriptor> {
    @Override
    public Descriptor upgrade() {
      return new Descriptor(member, salt, tags);
    }
  }

  /**
   * What masks and tags are bound to. The controller computes the leaf from its own knowledge and
   * the trustee takes it from the roster, so a tag verifies only for a member that the plan has.
   */
  public static Bytes hash(
      Bytes plan, Window window, int member, Bytes rosterLeaf, Bytes salt, boolean proves) {
    byte[] position =
        ByteBuffer.allocate(2 * Long.BYTES + Integer.BYTES)
            .putLong(window.start())
            .putLong(window.end())
            .putInt(member)
            .array();
    return Hashes.sha256(
        proves ? "zeph/v1/proving-descriptor" : "zeph/v1/descriptor",
        plan.toArray(),
        position,
        rosterLeaf.toArray(),
        salt.toArray());
  }

  /** Whether it has the size that a set's parts allow for. */
  public boolean isShapedFor(int trustees) {
    return salt.length() == SALT_LENGTH
        && tags.size() == trustees
        && tags.stream().allMatch(tag -> tag.length() == Format.TAG_LENGTH);
  }
}
