package io.zeph.crypto.internal;

import java.security.GeneralSecurityException;
import java.util.Arrays;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** HMAC-SHA256, truncated to 16 bytes. Thread-safe, and no larger than its key. */
public final class Hmac {
  public static final int TAG_LENGTH = 16;
  private static final String ALGORITHM = "HmacSHA256";

  // One Mac for each thread: setting its key is cheap, but getInstance is slow, and a Mac for each
  // key would take much memory.
  private static final ThreadLocal<Mac> MAC = ThreadLocal.withInitial(Hmac::newMac);

  private final byte[] key;

  public Hmac(Secret key) {
    this.key = key.expose();
  }

  /** The tag of {@code data[0, length)}. */
  public byte[] tag(byte[] data, int length) {
    Mac mac = keyed(key);
    mac.update(data, 0, length);
    return Arrays.copyOf(mac.doFinal(), TAG_LENGTH);
  }

  /** The untruncated function under a key, until this thread asks for the next. */
  static Mac keyed(byte[] key) {
    Mac mac = MAC.get();
    try {
      mac.init(new SecretKeySpec(key, ALGORITHM));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("this JDK refuses an HMAC key", e);
    }
    return mac;
  }

  private static Mac newMac() {
    try {
      return Mac.getInstance(ALGORITHM);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("this JDK has no HMAC-SHA256", e);
    }
  }
}
