package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.Kdf;
import io.zeph.crypto.internal.Secret;
import io.zeph.shared.internal.report.ReportTerms;

/**
 * A two-server device as a roster shows it to the light server.
 *
 * @param keyId tells the device's key from any other of its stream
 */
public record Registrant(ReportTerms terms, Bytes keyId) {
  public static final int KEY_ID_LENGTH = 16;

  public Registrant {
    if (keyId.length() != KEY_ID_LENGTH) {
      throw new IllegalArgumentException("a key's id has " + KEY_ID_LENGTH + " bytes");
    }
  }

  public static Bytes keyIdOf(Secret secret) {
    return Bytes.of(Kdf.derive(secret, "zeph/v1/report-key-id", KEY_ID_LENGTH).expose());
  }

  /** All that the light server's key for the device depends on. */
  public byte[] name(String owner, String stream) {
    return name(owner, stream, terms.hash());
  }

  /** The same for a caller that has the hash of the terms already. */
  public byte[] name(String owner, String stream, Bytes termsHash) {
    return Hashes.frame(
        "zeph/v1/registrant",
        Bytes.utf8(owner).toArray(),
        Bytes.utf8(stream).toArray(),
        termsHash.toArray(),
        keyId.toArray());
  }
}
