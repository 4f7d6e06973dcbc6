package io.zeph.crypto.internal.engine;

/** What a key derived from a leaf is for. */
public enum KeyPurpose {
  OPEN(0, "zeph/v1/open"),
  CLOSE(1, "zeph/v1/close"),
  INNER(2, "zeph/v1/inner"),
  PAYLOAD(3, "zeph/v1/payload"),
  MAC_OPEN(4, "zeph/v1/m-open"),
  MAC_CLOSE(5, "zeph/v1/m-close"),
  MAC_INNER(6, "zeph/v1/m-inner"),
  ENVELOPE(7, "zeph/v1/envelope");

  private final int code;

  @SuppressWarnings("ImmutableEnumChecker") // It is only read.
  private final byte[] block;

  KeyPurpose(int code, String label) {
    this.code = code;
    this.block = Aes.labelBlock(label);
  }

  /** The number by which the native library knows it. */
  int code() {
    return code;
  }

  /** The array itself. */
  byte[] block() {
    return block;
  }
}
