package io.zeph.crypto.internal.identity;

import java.util.Locale;

/** What a certificate allows its subject to be. */
public enum Role {
  /** Opens the sealed credentials of the one stream whose id is its name. */
  DEVICE,
  OWNER,
  SERVICE,
  TRUSTEE,
  /** Signs the readings of the one stream whose id is its name. */
  SENSOR,
  /** Signs the keys of a proved function's set-up. */
  SETUP;

  /** The spelling in certificates and messages. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  static Role withLabel(String label) {
    for (Role role : values()) {
      if (role.label().equals(label)) {
        return role;
      }
    }
    throw new IllegalArgumentException("the subject's role is unknown");
  }
}
