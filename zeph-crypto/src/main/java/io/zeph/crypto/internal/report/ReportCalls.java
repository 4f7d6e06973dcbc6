package io.zeph.crypto.internal.report;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.engine.NativeBackend;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The Rust library's functions for reports, and the arrays that they take and return. */
final class ReportCalls {
  /** Of a point, a scalar and a secret. */
  static final int ELEMENT_LENGTH = 32;

  private static final @Nullable String LOAD_FAILURE = NativeBackend.loadFailure();

  private ReportCalls() {}

  static boolean isLoaded() {
    return LOAD_FAILURE == null;
  }

  static void requireLoaded() {
    if (LOAD_FAILURE != null) {
      throw new IllegalStateException(
          "the two-server protocol needs the native library, but " + LOAD_FAILURE);
    }
  }

  static byte[] expose(Secret secret) {
    if (secret.length() != ELEMENT_LENGTH) {
      throw new IllegalArgumentException("the secret must have " + ELEMENT_LENGTH + " bytes");
    }
    return secret.expose();
  }

  static byte[][] arrays(List<Bytes> list) {
    return list.stream().map(Bytes::toArray).toArray(byte[][]::new);
  }

  static byte[] join(List<Bytes> elements) {
    ByteBuffer joined = ByteBuffer.allocate(Math.multiplyExact(elements.size(), ELEMENT_LENGTH));
    for (Bytes element : elements) {
      if (element.length() != ELEMENT_LENGTH) {
        throw new IllegalArgumentException("a point or scalar has " + ELEMENT_LENGTH + " bytes");
      }
      joined.put(element.toArray());
    }
    return joined.array();
  }

  /** The first {@code count} points of an array. */
  static List<Bytes> split(byte[] joined, int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> Arrays.copyOfRange(joined, i * ELEMENT_LENGTH, (i + 1) * ELEMENT_LENGTH))
        .map(Bytes::wrap)
        .toList();
  }

  static native byte[] commitment(byte[] secret);

  static native byte[] report(
      byte[] secret, long[] code, byte[][] labels, byte[] round, byte[] context, long[] values);

  /**
   * Takes each submission's context, commitment and report. Returns each slot's sum, then a byte
   * for each submission, which is 1 if it is valid.
   */
  static native byte[] verify(long[] code, byte[][] labels, byte[] round, byte[][] parts);

  static native byte[] addPoints(byte[] joined);

  static native byte[] addScalars(byte[] joined);

  static native boolean isPoint(byte[] bytes);

  static native boolean isScalar(byte[] bytes);

  /** Returns one value or none. */
  static native long[] open(
      byte[] round,
      byte[][] labels,
      byte[] total,
      byte[] offsets,
      byte[] answer,
      long noise,
      long low,
      long high);

  static native byte[] offset(byte[] secret, byte[] id, byte[] deviceSecret);

  static native long rosterNew(byte[] secret, byte[] ids);

  static native byte[] rosterAnswer(
      long handle, byte[] round, byte[][] labels, int[] rowSizes, long[] dropouts, long[] noise);

  static native void rosterFree(long handle);
}
