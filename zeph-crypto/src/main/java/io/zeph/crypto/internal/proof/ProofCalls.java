package io.zeph.crypto.internal.proof;

import io.zeph.crypto.internal.engine.NativeBackend;
import org.jspecify.annotations.Nullable;

/** The Rust library's functions for proofs. Messages are those of {@link ProofCodec}. */
final class ProofCalls {
  private static final @Nullable String LOAD_FAILURE = NativeBackend.loadFailure();

  private ProofCalls() {}

  static boolean isLoaded() {
    return LOAD_FAILURE == null;
  }

  static void requireLoaded() {
    if (LOAD_FAILURE != null) {
      throw new IllegalStateException(
          "proved functions need the native library, but " + LOAD_FAILURE);
    }
  }

  static native byte[] commit(long[] readings, byte[] blinding);

  static native boolean isCommitment(byte[] bytes);

  static native double weigh(double prove, double batchedVerify, double setup, int bytes);

  static native long programNew(byte[] message);

  static native byte[] describe(long program);

  static native void checkParameters(long program, byte[] message);

  static native long smallestClass(long program, byte[] message);

  static native byte[] evaluate(long program, byte[] message);

  static native byte[] setUp(long program);

  static native void programFree(long program);

  static native long proverNew(long program, byte[] verifying, byte[] proving);

  /** Returns a list of one proof or none. */
  static native byte[] prove(long prover, byte[] message);

  static native void proverFree(long prover);

  static native long verifierNew(long program, byte[] verifying);

  /** Returns a byte for each claim, which is 1 if it is valid. */
  static native byte[] verify(long verifier, byte[] message);

  static native void verifierFree(long verifier);
}
