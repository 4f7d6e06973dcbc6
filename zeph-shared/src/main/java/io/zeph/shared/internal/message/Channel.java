package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Kdf;
import io.zeph.crypto.internal.Secret;

/** The MAC key that one controller and the service share for one plan. */
public final class Channel {
  private Channel() {}

  /** Derives it from the X25519 secret between the two. */
  public static Secret key(Secret agreed, Bytes plan, Bytes controller) {
    return Kdf.derive(agreed, "zeph/v1/plan-channel", 32, plan.toArray(), controller.toArray());
  }
}
