package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.wire.MalformedException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The plaintext of one attribute's raw payload. Every event takes the same room, so that a
 * payload's size tells their number and nothing else. A record that has payloads holds readings of
 * its tail's tick only, and they are sealed under that tick and the head's nonce.
 */
public final class RawEvents {
  /** Epoch milliseconds, whether there is a value, and the encoded value; big-endian. */
  public static final int EVENT_BYTES = Long.BYTES + 1 + Long.BYTES;

  public record Event(long timeMillis, @Nullable Long value) {}

  private RawEvents() {}

  /** The bytes in which an attribute's payload tree is rooted. */
  public static Bytes treeDefinition(Attribute attribute) {
    return Column.count(attribute, null, null).definition();
  }

  public static void append(ByteBuffer payload, long timeMillis, boolean present, long value) {
    payload.putLong(timeMillis).put((byte) (present ? 1 : 0)).putLong(present ? value : 0);
  }

  public static List<Event> parse(byte[] payload) {
    if (payload.length % EVENT_BYTES != 0) {
      throw new MalformedException("a raw payload ends inside an event");
    }
    List<Event> events = new ArrayList<>();
    for (ByteBuffer in = ByteBuffer.wrap(payload); in.hasRemaining(); ) {
      long time = in.getLong();
      boolean present = in.get() != 0;
      long value = in.getLong();
      events.add(new Event(time, present ? value : null));
    }
    return events;
  }
}
