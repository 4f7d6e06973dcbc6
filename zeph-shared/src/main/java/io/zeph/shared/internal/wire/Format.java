package io.zeph.shared.internal.wire;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.apache.avro.Schema;

/**
 * A versioned byte format: a letter that names it, a version byte, and an Avro datum whose schema
 * follows from a Java record or sealed interface. A tagged value has a MAC over all that behind it.
 * It writes the latest version, and reads every version up to that.
 */
public final class Format<T> {
  public static final int TAG_LENGTH = 16;

  /** The version of every format that has changed since the last release. */
  public static final int NEWEST_VERSION = 2;

  private static final int HEADER_LENGTH = 2;
  private static final ClassValue<Integer> VERSIONS =
      new ClassValue<>() {
        @Override
        protected Integer computeValue(Class<?> type) {
          return Layouts.latestVersion(type);
        }
      };

  /** Computes the tag of the first {@code length} bytes. */
  public interface Tagger {
    byte[] tag(byte[] bytes, int length);
  }

  private final String name;
  private final byte letter;
  private final int version;
  private final Class<T> type;
  private final Codecs codecs;

  private Format(FormatId id, Class<T> type) {
    this.name = id.title();
    this.letter = id.letter();
    this.version = VERSIONS.get(type);
    this.type = type;
    this.codecs = Codecs.ofVersion(version);
  }

  public static <T> Format<T> of(FormatId id, Class<T> type) {
    return new Format<>(id, type);
  }

  public String name() {
    return name;
  }

  /** The version that is written. It follows from {@link Changed} and {@link Since}. */
  public int version() {
    return version;
  }

  /** The layout of a version, which may be a later one than the format needs. */
  public Schema avroSchema(int version) {
    return AvroSchemas.of(type, version);
  }

  /** Whether the bytes claim to have this format, in any version. */
  public boolean matches(byte[] bytes) {
    return bytes.length >= HEADER_LENGTH && bytes[0] == letter;
  }

  public byte[] encode(T value) {
    return write(value, version, type, 0);
  }

  /** Writes version 1, for a party that cannot be upgraded with the others. */
  public byte[] encodeFirstVersion(Frozen<T> value) {
    return write(value, 1, Layouts.record(type, 1), 0);
  }

  public byte[] encodeTagged(T value, Tagger tagger) {
    byte[] bytes = write(value, version, type, TAG_LENGTH);
    int length = taggedLength(bytes);
    System.arraycopy(tagger.tag(bytes, length), 0, bytes, length, TAG_LENGTH);
    return bytes;
  }

  /** Reads a value, or throws {@link MalformedException}, whatever the bytes are. */
  public T decode(byte[] bytes) {
    return read(bytes, bytes.length, type);
  }

  /** As {@link #decode(byte[])}, but throws what {@code failure} makes of the problem's text. */
  public T decode(byte[] bytes, Function<String, ? extends RuntimeException> failure) {
    try {
      return decode(bytes);
    } catch (MalformedException e) {
      throw failure.apply(String.valueOf(e.getMessage()));
    }
  }

  /** Reads what another party wrote, or nothing if it is malformed. See {@link Untrusted}. */
  public Optional<T> tryDecode(byte[] bytes) {
    return Untrusted.decode(() -> decode(bytes));
  }

  /** As {@link #tryDecode}, for a tagged value. The caller must still verify the tag. */
  public Optional<T> tryDecodeTagged(byte[] bytes) {
    return Untrusted.decode(() -> decodeTagged(bytes));
  }

  /** Reads a tagged value. The caller must still verify the tag. */
  public T decodeTagged(byte[] bytes) {
    return read(bytes, taggedLength(bytes), type);
  }

  /** Reads only the first fields of a value, as a record that has just those. */
  public <H> H peek(byte[] bytes, Class<H> head) {
    return read(bytes, bytes.length, head);
  }

  /** How many leading bytes {@link #peek} would read, for a hash of them as they were received. */
  public int lengthOf(byte[] bytes, Class<?> head) {
    return read(bytes, bytes.length, head, (value, in) -> in.position());
  }

  /** The message for something whose version is not one from 1 to {@code latest}. */
  public static String unreadable(String name, long found, int latest) {
    return "%s has format version %d, and this release of Zeph reads %s"
        .formatted(name, found, latest == 1 ? "version 1" : "versions 1 to " + latest);
  }

  /** How many leading bytes of a tagged value its tag covers. */
  public static int taggedLength(byte[] bytes) {
    return bytes.length - TAG_LENGTH;
  }

  public static byte[] tagOf(byte[] bytes) {
    return Arrays.copyOfRange(bytes, taggedLength(bytes), bytes.length);
  }

  private byte[] write(Object value, int in, Class<?> as, int spare) {
    try (Output out = new Output()) {
      out.writeFixed(new byte[] {letter, (byte) in}, 0, HEADER_LENGTH);
      (in == version ? codecs : Codecs.ofVersion(in)).of(as).write(value, out);
      return out.toArray(spare);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private <V> V read(byte[] bytes, int length, Class<V> as) {
    return read(
        bytes,
        length,
        as,
        (value, in) -> {
          if (as.equals(type)) {
            in.expectEnd();
          }
          return value;
        });
  }

  private <V, R> R read(byte[] bytes, int length, Class<V> as, Finisher<V, R> finisher) {
    if (length < HEADER_LENGTH || bytes[0] != letter) {
      throw new MalformedException("not a Zeph " + name);
    }
    int found = Byte.toUnsignedInt(bytes[1]);
    if (found < 1 || found > version) {
      throw new MalformedException(unreadable(name, found, version));
    }
    try {
      BoundedInput in = new BoundedInput(bytes, HEADER_LENGTH, length - HEADER_LENGTH);
      Codec codec = (found == version ? codecs : Codecs.ofVersion(found)).of(as);
      return finisher.finish(as.cast(Objects.requireNonNull(codec.read(in))), in);
    } catch (MalformedException e) {
      throw new MalformedException("malformed " + name + ": " + e.getMessage());
    } catch (IOException | org.apache.avro.AvroRuntimeException e) {
      throw new MalformedException("malformed " + name + ": it is cut short or not Avro");
    }
  }

  private interface Finisher<V, R> {
    R finish(V value, BoundedInput rest) throws IOException;
  }
}
