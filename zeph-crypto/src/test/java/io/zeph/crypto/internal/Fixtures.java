package io.zeph.crypto.internal;

import io.zeph.crypto.internal.engine.Engine;
import java.nio.ByteBuffer;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Engines and repeatable randomness for tests. */
public final class Fixtures {
  private Fixtures() {}

  /** Rust is left out only if the build left it out, so a library that does not load fails. */
  public static List<Engine> engines() {
    return Boolean.getBoolean("native.skip")
        ? List.of(Engine.pureJava())
        : List.of(Engine.pureJava(), Engine.rust());
  }

  public static SecureRandom seeded(long seed) {
    try {
      SecureRandom random = SecureRandom.getInstance("SHA1PRNG");
      random.setSeed(ByteBuffer.allocate(Long.BYTES).putLong(seed).array());
      return random;
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError(e);
    }
  }

  public static byte[] bytes(Random random, int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }

  /** One copy for each byte, with a bit of that byte changed. */
  public static List<Bytes> mutations(Bytes original) {
    List<Bytes> mutations = new ArrayList<>();
    for (int i = 0; i < original.length(); i++) {
      byte[] copy = original.toArray();
      copy[i] ^= (byte) (1 << (i % Byte.SIZE));
      mutations.add(Bytes.of(copy));
    }
    return mutations;
  }
}
