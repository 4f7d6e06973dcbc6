package io.zeph.shared.internal.wire;

import java.util.Optional;
import java.util.function.Supplier;

/**
 * Decodes what another party wrote, where a malformed value is skipped. Never use it on a party's
 * own stores and messages: there a malformed value means a newer format, and must stop the party.
 */
public final class Untrusted {
  private Untrusted() {}

  public static <T> Optional<T> decode(Supplier<T> decoder) {
    try {
      return Optional.of(decoder.get());
    } catch (MalformedException e) {
      return Optional.empty();
    }
  }
}
