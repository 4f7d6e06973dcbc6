package io.zeph.crypto.internal;

import java.nio.ByteBuffer;
import java.security.SecureRandom;

/** A 96-bit nonce: a random prefix, and a counter that is never negative. */
public record Nonce(long prefix, int counter) {
  public static final int LENGTH = 12;

  public Nonce {
    if (counter < 0) {
      throw new IllegalArgumentException("a nonce's counter cannot be negative");
    }
  }

  public static Nonce random(SecureRandom random) {
    // One call, since each takes the generator's lock, and nextLong with nextInt would make three.
    ByteBuffer bytes = ByteBuffer.allocate(LENGTH);
    random.nextBytes(bytes.array());
    return new Nonce(bytes.getLong(), bytes.getInt() >>> 1);
  }

  public byte[] toArray() {
    return ByteBuffer.allocate(LENGTH).putLong(prefix).putInt(counter).array();
  }
}
