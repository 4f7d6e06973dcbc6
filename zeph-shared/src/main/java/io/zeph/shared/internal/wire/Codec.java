package io.zeph.shared.internal.wire;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Writes and reads one Java type as Avro binary. */
interface Codec {
  void write(@Nullable Object value, Output out) throws IOException;

  @Nullable Object read(BoundedInput in) throws IOException;
}
