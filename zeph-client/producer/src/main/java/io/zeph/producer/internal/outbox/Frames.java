package io.zeph.producer.internal.outbox;

import java.io.DataInput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** A length and a checksum before each value, which show a write that was torn. */
final class Frames {
  static final int HEADER_LENGTH = 2 * Integer.BYTES;

  private Frames() {}

  static byte[] wrap(byte[] content) {
    return ByteBuffer.allocate(HEADER_LENGTH + content.length)
        .putInt(content.length)
        .putInt(checksum(content))
        .put(content)
        .array();
  }

  /** Reads a frame's content, or null unless an intact one lies within {@code available} bytes. */
  static byte @Nullable [] read(DataInput in, long available) throws IOException {
    if (available <= HEADER_LENGTH) {
      return null;
    }
    int length = in.readInt();
    int checksum = in.readInt();
    if (length <= 0 || length > available - HEADER_LENGTH) {
      return null;
    }
    byte[] content = new byte[length];
    in.readFully(content);
    return checksum(content) == checksum ? content : null;
  }

  private static int checksum(byte[] content) {
    CRC32C crc = new CRC32C();
    crc.update(content);
    return (int) crc.getValue();
  }
}
