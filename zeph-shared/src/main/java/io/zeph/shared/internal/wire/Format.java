package io.zeph.shared.internal.wire;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Objects;
import org.apache.avro.Schema;

/**
 * A versioned byte format: a letter that names it, a version byte, and an Avro datum whose schema
 * follows from a Java record or sealed interface. A tagged value has a MAC over all that behind it.
 */
public final class Format<T> {
  public static final int TAG_LENGTH = 16;
  private static final int HEADER_LENGTH = 2;

  /** Computes the tag of the first {@code length} bytes. */
  public interface Tagger {
    byte[] tag(byte[] bytes, int length);
  }

  private final String name;
  private final byte letter;
  private final int version;
  private final Class<T> type;

  private Format(String name, char letter, int version, Class<T> type) {
    this.name = name;
    this.letter = (byte) letter;
    this.version = version;
    this.type = type;
  }

  public static <T> Format<T> of(String name, char letter, int version, Class<T> type) {
    return new Format<>(name, letter, version, type);
  }

  public String name() {
    return name;
  }

  public Schema avroSchema() {
    return AvroSchemas.of(type);
  }

  /** Whether the bytes claim to have this format, in any version. */
  public boolean matches(byte[] bytes) {
    return bytes.length >= HEADER_LENGTH && bytes[0] == letter;
  }

  public byte[] encode(T value) {
    return write(value, 0);
  }

  public byte[] encodeTagged(T value, Tagger tagger) {
    byte[] bytes = write(value, TAG_LENGTH);
    int length = taggedLength(bytes);
    System.arraycopy(tagger.tag(bytes, length), 0, bytes, length, TAG_LENGTH);
    return bytes;
  }

  /** Reads a value, or throws {@link MalformedException}, whatever the bytes are. */
  public T decode(byte[] bytes) {
    return read(bytes, bytes.length, type);
  }

  /** Reads a tagged value. The caller must still verify the tag. */
  public T decodeTagged(byte[] bytes) {
    return read(bytes, taggedLength(bytes), type);
  }

  /** Reads only the first fields of a value, as a record that has just those. */
  public <H> H peek(byte[] bytes, Class<H> head) {
    return read(bytes, bytes.length, head);
  }

  /** How many leading bytes of a tagged value its tag covers. */
  public static int taggedLength(byte[] bytes) {
    return bytes.length - TAG_LENGTH;
  }

  public static byte[] tagOf(byte[] bytes) {
    return Arrays.copyOfRange(bytes, taggedLength(bytes), bytes.length);
  }

  private byte[] write(T value, int spare) {
    try (Output out = new Output()) {
      out.writeFixed(new byte[] {letter, (byte) version}, 0, HEADER_LENGTH);
      Codecs.of(type).write(value, out);
      return out.toArray(spare);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private <V> V read(byte[] bytes, int length, Class<V> as) {
    if (length < HEADER_LENGTH || bytes[0] != letter) {
      throw new MalformedException("not a Zeph " + name);
    }
    int found = Byte.toUnsignedInt(bytes[1]);
    if (found != version) {
      throw new MalformedException(
          "%s has format version %d, and this release of Zeph reads version %d"
              .formatted(name, found, version));
    }
    try {
      BoundedInput in = new BoundedInput(bytes, HEADER_LENGTH, length - HEADER_LENGTH);
      Object value = Objects.requireNonNull(Codecs.of(as).read(in));
      if (as.equals(type)) {
        in.expectEnd();
      }
      return as.cast(value);
    } catch (MalformedException e) {
      throw new MalformedException("malformed " + name + ": " + e.getMessage());
    } catch (IOException | org.apache.avro.AvroRuntimeException e) {
      throw new MalformedException("malformed " + name + ": it is cut short or not Avro");
    }
  }
}
