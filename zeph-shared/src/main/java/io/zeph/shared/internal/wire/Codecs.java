package io.zeph.shared.internal.wire;

import static java.util.Objects.requireNonNull;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import java.io.IOException;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.Constructor;
import java.lang.reflect.ParameterizedType;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds the codec for a Java type. Avro's own readers need mutable generated classes and allocate
 * whatever a length claims, so immutable records are mapped here instead.
 */
final class Codecs {
  private interface Writer<V> {
    void write(V value, Output out) throws IOException;
  }

  private interface Reader<V> {
    V read(BoundedInput in) throws IOException;
  }

  private static final Map<Class<?>, Codec> SCALARS =
      Map.of(
          boolean.class,
          codec(Boolean.class, (v, out) -> out.writeBoolean(v), in -> in.avro().readBoolean()),
          int.class,
          codec(Integer.class, (v, out) -> out.writeInt(v), in -> in.avro().readInt()),
          long.class,
          codec(Long.class, (v, out) -> out.writeLong(v), in -> in.avro().readLong()),
          String.class,
          codec(String.class, (v, out) -> out.writeString(v), Codecs::readString),
          Bytes.class,
          codec(Bytes.class, (v, out) -> out.writeBytes(v), in -> Bytes.wrap(in.readBytes())),
          Secret.class,
          codec(Secret.class, (v, out) -> out.writeBytes(v.expose()), Codecs::readSecret),
          Words.class,
          codec(
              Words.class,
              (v, out) -> out.writeWords(v.array()),
              in -> Words.wrap(in.readWords())));

  private static final Object[] NO_ITEMS = {};
  private static final int FIRST_ITEMS = 16;

  private static final Map<Integer, Codecs> BY_VERSION = new ConcurrentHashMap<>();

  private final int version;
  private final ClassValue<Codec> byClass =
      new ClassValue<>() {
        @Override
        protected Codec computeValue(Class<?> type) {
          if (type.isRecord()) {
            Class<?> layout = Layouts.record(type, version);
            Codec codec = new RecordCodec(layout, Codecs.this);
            return layout == type ? codec : converting(type, layout, codec);
          }
          if (type.isEnum()) {
            return enumeration(type);
          }
          if (type.isSealed()) {
            return union(Layouts.variants(type, version));
          }
          return requireNonNull(SCALARS.get(unboxed(type)), () -> "no codec for " + type);
        }
      };

  private Codecs(int version) {
    this.version = version;
  }

  static Codecs ofVersion(int version) {
    return BY_VERSION.computeIfAbsent(version, Codecs::new);
  }

  Codec of(Class<?> type) {
    return byClass.get(type);
  }

  Codec of(AnnotatedType type) {
    Class<?> raw = rawClass(type);
    Codec codec;
    if (raw == List.class) {
      codec = array(of(lastArgument(type)));
    } else if (raw == Map.class) {
      codec = map(of(lastArgument(type)));
    } else {
      codec = of(raw);
    }
    return isNullable(type) ? nullable(codec) : codec;
  }

  static Class<?> rawClass(AnnotatedType type) {
    return (Class<?>)
        (type.getType() instanceof ParameterizedType generic
            ? generic.getRawType()
            : type.getType());
  }

  static AnnotatedType lastArgument(AnnotatedType type) {
    AnnotatedType[] arguments =
        ((AnnotatedParameterizedType) type).getAnnotatedActualTypeArguments();
    return arguments[arguments.length - 1];
  }

  static boolean isNullable(AnnotatedType type) {
    return type.isAnnotationPresent(Nullable.class);
  }

  static Class<?> unboxed(Class<?> type) {
    return java.lang.invoke.MethodType.methodType(type).unwrap().returnType();
  }

  private static <V> Codec codec(Class<V> type, Writer<V> writer, Reader<V> reader) {
    return new Codec() {
      @Override
      public void write(@Nullable Object value, Output out) throws IOException {
        writer.write(type.cast(requireNonNull(value)), out);
      }

      @Override
      public Object read(BoundedInput in) throws IOException {
        return reader.read(in);
      }
    };
  }

  private static Codec nullable(Codec present) {
    return new Codec() {
      @Override
      public void write(@Nullable Object value, Output out) throws IOException {
        out.writeIndex(value == null ? 0 : 1);
        if (value != null) {
          present.write(value, out);
        }
      }

      @Override
      public @Nullable Object read(BoundedInput in) throws IOException {
        return in.readIndex(2) == 0 ? null : present.read(in);
      }
    };
  }

  /** For a type whose bytes have another record's layout: an earlier one, or {@link WrittenAs}. */
  private static Codec converting(Class<?> type, Class<?> layout, Codec frozen) {
    Optional<Constructor<?>> convert =
        Arrays.stream(layout.getDeclaredConstructors())
            .filter(each -> Arrays.equals(each.getParameterTypes(), new Class<?>[] {type}))
            .findAny();
    convert.ifPresent(found -> found.setAccessible(true));
    return codec(
        Object.class,
        (value, out) -> {
          if (convert.isEmpty()) {
            throw new IllegalStateException("an earlier layout is never written: " + type);
          }
          try {
            frozen.write(convert.get().newInstance(value), out);
          } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
          }
        },
        in -> {
          Frozen<?> stored = (Frozen<?>) requireNonNull(frozen.read(in));
          try {
            return stored.upgrade();
          } catch (IllegalArgumentException e) {
            throw new MalformedException("invalid " + type.getSimpleName());
          }
        });
  }

  @SuppressWarnings("EnumOrdinal") // Avro numbers an enum's symbols by position.
  private Codec enumeration(Class<?> type) {
    Enum<?> unknown = Layouts.unknown(type).orElse(null);
    List<Enum<?>> constants =
        unknown == null ? Layouts.constants(type, version) : Layouts.constants(type);
    return codec(
        Object.class,
        (value, out) -> out.writeEnum(((Enum<?>) value).ordinal()),
        in -> {
          int code = in.readIndex(unknown == null ? constants.size() : Integer.MAX_VALUE);
          return code < constants.size() ? constants.get(code) : requireNonNull(unknown);
        });
  }

  /** Branches are numbered in the order of the permits clause. */
  private Codec union(List<Class<?>> branches) {
    return codec(
        Object.class,
        (value, out) -> {
          out.writeIndex(branches.indexOf(value.getClass()));
          of(value.getClass()).write(value, out);
        },
        in -> requireNonNull(of(branches.get(in.readIndex(branches.size()))).read(in)));
  }

  private static Codec array(Codec item) {
    return codec(
        Object.class,
        (value, out) -> {
          List<?> items = (List<?>) value;
          out.setItemCount(items.size());
          if (!items.isEmpty()) {
            for (Object each : items) {
              item.write(each, out);
            }
          }
          out.writeArrayEnd();
        },
        in -> readList(item, in));
  }

  private static List<Object> readList(Codec item, BoundedInput in) throws IOException {
    Object[] items = NO_ITEMS;
    int size = 0;
    for (int block = in.readCount(); block > 0; block = in.readCount()) {
      for (int end = size + block; size < end; size++) {
        if (size == items.length) {
          // It grows with what has been read, since a count may be a lie.
          items = Arrays.copyOf(items, Math.max(2 * size, Math.min(end, FIRST_ITEMS)));
        }
        items[size] = requireNonNull(item.read(in));
      }
    }
    return List.of(size == items.length ? items : Arrays.copyOf(items, size));
  }

  /** Keys are written in order, so that equal maps have equal bytes. */
  private static Codec map(Codec item) {
    return codec(
        Object.class,
        (value, out) -> {
          Map<?, ?> entries = new TreeMap<>((Map<?, ?>) value);
          out.setItemCount(entries.size());
          for (Map.Entry<?, ?> entry : entries.entrySet()) {
            out.writeString((String) entry.getKey());
            item.write(entry.getValue(), out);
          }
          out.writeMapEnd();
        },
        in -> {
          Map<String, Object> entries = new TreeMap<>();
          for (int block = in.readCount(); block > 0; block = in.readCount()) {
            for (int i = 0; i < block; i++) {
              entries.put(readString(in), requireNonNull(item.read(in)));
            }
          }
          return Collections.unmodifiableMap(entries);
        });
  }

  private static String readString(BoundedInput in) throws IOException {
    byte[] bytes = in.readBytes();
    String text = new String(bytes, StandardCharsets.UTF_8);
    // Replaced bytes would be three times as long when they are written again.
    if (text.indexOf('\uFFFD') >= 0
        && !Arrays.equals(text.getBytes(StandardCharsets.UTF_8), bytes)) {
      throw new MalformedException("a text is not in UTF-8");
    }
    return text;
  }

  private static Secret readSecret(BoundedInput in) throws IOException {
    try {
      return Secret.of(in.readBytes());
    } catch (IllegalArgumentException e) {
      throw new MalformedException("a secret is too short");
    }
  }
}
