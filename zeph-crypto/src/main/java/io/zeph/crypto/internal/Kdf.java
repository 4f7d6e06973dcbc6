package io.zeph.crypto.internal;

import java.util.Arrays;
import org.bouncycastle.crypto.generators.HKDFBytesGenerator;
import org.bouncycastle.crypto.params.HKDFParameters;

/** HKDF-SHA256 (RFC 5869) without a salt, whose info is a framed label and context. */
public final class Kdf {
  private Kdf() {}

  public static Secret derive(Secret key, String label, int length, byte[]... context) {
    byte[] input = key.expose();
    byte[] output = hkdf(input, Hashes.frame(label, context), length);
    Secret derived = Secret.of(output);
    Arrays.fill(input, (byte) 0);
    Arrays.fill(output, (byte) 0);
    return derived;
  }

  /** The first half of {@link #derive}. The key cannot be found from it. */
  public static Secret extract(Secret key) {
    return Secret.of(new HKDFBytesGenerator(new JdkSha256()).extractPRK(null, key.expose()));
  }

  /** The second half of {@link #derive}. */
  public static Secret expand(Secret extracted, String label, int length, byte[]... context) {
    return Secret.of(
        hkdf(
            HKDFParameters.skipExtractParameters(extracted.expose(), Hashes.frame(label, context)),
            length));
  }

  static byte[] hkdf(byte[] key, byte[] info, int length) {
    return hkdf(new HKDFParameters(key, null, info), length);
  }

  private static byte[] hkdf(HKDFParameters parameters, int length) {
    HKDFBytesGenerator generator = new HKDFBytesGenerator(new JdkSha256());
    generator.init(parameters);
    byte[] output = new byte[length];
    generator.generateBytes(output, 0, length);
    return output;
  }
}
