package io.zeph.shared.internal.wire;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.function.Consumer;
import org.apache.avro.io.BinaryData;
import org.jspecify.annotations.Nullable;

/**
 * The input of a digest that outlives format versions. Its caller writes each field by hand, as
 * Avro would, so that a change to a record cannot change the digest unnoticed.
 */
public final class DigestInput {
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();

  /** Starts as version 1 of a format does. */
  public DigestInput(FormatId id) {
    out.write(id.letter());
    out.write(1);
  }

  public DigestInput number(long value) {
    byte[] varint = new byte[10];
    out.write(varint, 0, BinaryData.encodeLong(value, varint, 0));
    return this;
  }

  /** Stored enums only grow at their end, so a position is as stable as a name. */
  @SuppressWarnings("EnumOrdinal")
  public DigestInput constant(Enum<?> value) {
    return number(value.ordinal());
  }

  public DigestInput flag(boolean value) {
    out.write(value ? 1 : 0);
    return this;
  }

  public DigestInput bytes(Bytes value) {
    number(value.length());
    out.writeBytes(value.toArray());
    return this;
  }

  public DigestInput text(String value) {
    return bytes(Bytes.utf8(value));
  }

  public <T> DigestInput list(List<T> items, Consumer<T> writer) {
    if (!items.isEmpty()) {
      number(items.size());
      items.forEach(writer);
    }
    return number(0);
  }

  public <T> DigestInput optional(@Nullable T value, Consumer<T> writer) {
    number(value == null ? 0 : 1);
    if (value != null) {
      writer.accept(value);
    }
    return this;
  }

  public Bytes sha256(String label) {
    return Hashes.sha256(label, out.toByteArray());
  }
}
