package io.zeph.tests.fuzz;

import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.engine.Backend;
import io.zeph.crypto.internal.engine.JavaBackend;
import io.zeph.crypto.internal.engine.KeyPurpose;
import io.zeph.crypto.internal.engine.NativeBackend;
import io.zeph.crypto.internal.engine.PadId;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** Any arguments to the native library. It refuses them, or answers as the Java engine does. */
final class JniTarget implements FuzzTarget {
  private static final int KINDS = 4;
  private static final int ARGUMENT_BYTES = 4096;

  private final Backend rust = NativeBackend.load();
  private final Backend java = new JavaBackend();

  @Override
  public List<byte[]> seeds() {
    return List.of(
        FuzzTarget.withKind(0, new byte[] {2, 3, 0, 5, 0, 32, 8}),
        FuzzTarget.withKind(1, new byte[] {1, 32, 4, 0, 0, 0, 64}),
        FuzzTarget.withKind(
            2, ByteBuffer.allocate(34).put(0, (byte) 32).put(33, (byte) 64).array()),
        FuzzTarget.withKind(
            3, ByteBuffer.allocate(19).put((byte) 9).put((byte) 16).put(18, (byte) 12).array()));
  }

  @Override
  public boolean run(byte[] input) {
    Object answer;
    try {
      answer = call(rust, input);
    } catch (IllegalArgumentException e) {
      return false;
    }
    if (!Objects.deepEquals(answer, call(java, input))) {
      throw new AssertionError("Rust and Java disagree");
    }
    return true;
  }

  private static Object call(Backend backend, byte[] input) {
    ByteBuffer in = ByteBuffer.wrap(Arrays.copyOf(FuzzTarget.body(input), ARGUMENT_BYTES));
    return switch (FuzzTarget.kind(input, KINDS)) {
      case 0 -> pads(backend, in);
      case 1 -> masks(backend, in);
      case 2 -> backend.agree(bytes(in, size(in)), bytes(in, size(in)));
      default -> gmac(backend, in);
    };
  }

  private static long[] pads(Backend backend, ByteBuffer in) {
    // A width is a byte shifted by another, which reaches both small and absurd ones.
    int[] widths =
        IntStream.range(0, in.get() & 15).map(i -> shifted(in.get(), in.get())).toArray();
    int rootBytes = size(in);
    long[] values = new long[size(in)];
    try (Backend.Pads pads = backend.pads(bytes(in, rootBytes), widths)) {
      for (int i = 0; i < 2; i++) {
        pads.apply(padId(in), padId(in), in.get() < 0, values);
      }
    }
    return values;
  }

  private static long[] masks(Backend backend, ByteBuffer in) {
    int self = in.get();
    int hashBytes = size(in);
    long[] values = new long[size(in)];
    int keyBytes = in.getInt() & 2047;
    BitSet members = BitSet.valueOf(new long[] {~in.getLong(), ~in.getLong()});
    // The engines differ on members beyond the plan, which Masker refuses before either sees them.
    long[] present = members.get(0, keyBytes / Backend.AES_KEY_LENGTH).toLongArray();
    try (Backend.Masks masks = backend.masks(bytes(in, keyBytes), self)) {
      for (int i = 0; i < 2; i++) {
        masks.add(in.getLong(), in.getLong(), in.get(), bytes(in, hashBytes), present, values);
      }
    }
    return values;
  }

  private static byte[] gmac(Backend backend, ByteBuffer in) {
    int length = in.get();
    Backend.Gmac gmac = backend.gmac(bytes(in, size(in)));
    byte[] data = bytes(in, size(in));
    return gmac.tag(new Nonce(in.getLong(), in.getInt()), data, length);
  }

  private static int shifted(int value, int bits) {
    return value << bits;
  }

  private static PadId padId(ByteBuffer in) {
    return new PadId(
        in.getLong(),
        List.of(KeyPurpose.values()).get(in.get() & 3),
        new Nonce(in.getLong(), in.getInt()));
  }

  private static int size(ByteBuffer in) {
    return Byte.toUnsignedInt(in.get());
  }

  private static byte[] bytes(ByteBuffer in, int length) {
    byte[] bytes = new byte[length];
    in.get(bytes);
    return bytes;
  }
}
