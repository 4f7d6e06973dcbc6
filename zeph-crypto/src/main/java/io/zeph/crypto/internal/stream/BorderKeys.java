package io.zeph.crypto.internal.stream;

import java.util.Optional;

/** The border keys of one column that a reader holds. Each is empty if it was not granted. */
public interface BorderKeys {
  Optional<BorderKey> opening(long tick);

  Optional<BorderKey> closing(long tick);
}
