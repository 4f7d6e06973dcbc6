package io.zeph.crypto.internal.proof;

import io.zeph.crypto.internal.Bytes;

/** What a program's set-up leaves. Neither key is secret. */
public record SetupKeys(Bytes verifying, Bytes proving) {
  /** For a program that needs no set-up. */
  public static final SetupKeys NONE = new SetupKeys(Bytes.EMPTY, Bytes.EMPTY);
}
