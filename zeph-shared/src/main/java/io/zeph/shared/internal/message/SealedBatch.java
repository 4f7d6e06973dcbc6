package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;

/** A sensor's signed header, and its readings, which only the stream's controller can decrypt. */
public record SealedBatch(SignedHeader signed, Bytes readings) {
  /** What encryption adds to the readings' eight bytes each. */
  public static final int OVERHEAD = 28;

  /** No less than it takes in a message. */
  public int size() {
    return signed.body().length() + signed.signature().length() + readings.length() + Long.BYTES;
  }
}
