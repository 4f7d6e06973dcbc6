package io.zeph.crypto.internal.mask;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Kdf;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.engine.Aes;
import io.zeph.crypto.internal.engine.Backend;
import io.zeph.crypto.internal.identity.PublicKeys;
import java.nio.ByteBuffer;
import java.security.MessageDigest;

/**
 * The key that one controller shares with one trustee in one plan. Masks and tags are functions of
 * a descriptor's hash, which covers the plan and the window. Thread-safe.
 */
public final class TrusteeKey {
  private static final int HASH_LENGTH = 32;
  private static final byte[] MASK = Aes.labelBlock("zeph/v1/t-mask");
  private static final byte[] TAG = Aes.labelBlock("zeph/v1/t-tag");
  private static final byte[] ZERO_NONCE = new byte[Nonce.LENGTH];
  private static final ThreadLocal<Aes> AES = ThreadLocal.withInitial(Aes::new);

  private final byte[] key;

  /** Takes the X25519 secret between the two parties. */
  public TrusteeKey(Secret agreed, Bytes plan, PublicKeys controller, PublicKeys trustee) {
    key =
        Kdf.derive(
                agreed,
                "zeph/v1/trustee-key",
                Backend.AES_KEY_LENGTH,
                plan.toArray(),
                PairSecrets.describe(controller),
                PairSecrets.describe(trustee))
            .expose();
  }

  /** The controller's half. */
  public void addMask(Bytes descriptorHash, long[] values) {
    apply(descriptorHash, 1, values);
  }

  /** The trustee's half. */
  public void subtractMask(Bytes descriptorHash, long[] values) {
    apply(descriptorHash, -1, values);
  }

  public Bytes tag(Bytes descriptorHash) {
    return Bytes.of(derive(TAG, descriptorHash));
  }

  public boolean verify(Bytes descriptorHash, Bytes tag) {
    return MessageDigest.isEqual(derive(TAG, descriptorHash), tag.toArray());
  }

  private void apply(Bytes descriptorHash, long sign, long[] values) {
    AES.get()
        .addKeystream(derive(MASK, descriptorHash), ZERO_NONCE, sign, values, 0, values.length);
  }

  /** CBC-MAC is a pseudorandom function only over inputs of one length. */
  private byte[] derive(byte[] label, Bytes hash) {
    if (hash.length() != HASH_LENGTH) {
      throw new IllegalArgumentException("a descriptor's hash has 32 bytes, not " + hash.length());
    }
    return AES.get()
        .derive(
            key,
            ByteBuffer.allocate(label.length + HASH_LENGTH)
                .put(label)
                .put(hash.asBuffer())
                .array());
  }
}
