package io.zeph.server.internal.runtime;

import io.zeph.shared.internal.wire.MalformedException;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Decodes what another party wrote. Only here is a malformed value set aside: in the transformer's
 * own stores and messages it means a newer format, and must stop the transformer.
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
