package io.zeph.crypto.internal.stream;

import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.engine.Backend;

/** The keys of one side of a border in one column: that of its pad, and that of its MAC's pad. */
public record BorderKey(Secret pad, Secret mac) {
  public BorderKey {
    if (pad.length() != Backend.AES_KEY_LENGTH || mac.length() != Backend.AES_KEY_LENGTH) {
      throw new IllegalArgumentException("a border's keys have 16 bytes each");
    }
  }
}
