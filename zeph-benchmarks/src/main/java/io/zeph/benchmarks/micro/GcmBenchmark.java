package io.zeph.benchmarks.micro;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** The baseline: 683 words under the JDK's AES-128-GCM, with cipher, key and buffers reused. */
@State(Scope.Thread)
public class GcmBenchmark {
  private final SecretKeySpec key = new SecretKeySpec(new byte[16], "AES");
  private final byte[] plaintext = new byte[683 * Long.BYTES];
  private final byte[] ciphertext = new byte[plaintext.length + 16];
  private final ByteBuffer nonce = ByteBuffer.allocate(12);
  private final Cipher cipher;

  public GcmBenchmark() {
    try {
      cipher = Cipher.getInstance("AES/GCM/NoPadding");
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  @Benchmark
  public byte[] encrypt() throws GeneralSecurityException {
    nonce.putLong(0, nonce.getLong(0) + 1);
    cipher.init(Cipher.ENCRYPT_MODE, key, new GCMParameterSpec(128, nonce.array()));
    cipher.doFinal(plaintext, 0, plaintext.length, ciphertext);
    return ciphertext;
  }
}
