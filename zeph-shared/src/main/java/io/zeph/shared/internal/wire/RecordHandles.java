package io.zeph.shared.internal.wire;

import static java.lang.invoke.MethodType.methodType;

import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.List;
import org.apache.avro.io.BinaryDecoder;
import org.jspecify.annotations.Nullable;

/**
 * Joins a record's constructor, its accessors and its fields' codecs into method handles, which the
 * JIT compiles like code written by hand: without boxing, arrays of arguments, or a choice of
 * codec.
 */
record RecordHandles(MethodHandle reader, MethodHandle writer) {
  private static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();

  /** Takes accessible members. */
  static RecordHandles of(Constructor<?> constructor, List<Method> accessors, List<Codec> fields) {
    try {
      MethodHandle[] readers = new MethodHandle[fields.size()];
      MethodHandle writer = MethodHandles.empty(methodType(void.class, Output.class, Object.class));
      for (int i = readers.length - 1; i >= 0; i--) {
        Class<?> type = accessors.get(i).getReturnType();
        readers[i] = readerOf(type, fields.get(i));
        MethodHandle accessor =
            LOOKUP.unreflect(accessors.get(i)).asType(methodType(type, Object.class));
        writer =
            MethodHandles.foldArguments(
                writer, MethodHandles.filterArguments(writerOf(type, fields.get(i)), 1, accessor));
      }
      // Filters run from left to right, and so read the fields in their order.
      MethodHandle reader = MethodHandles.filterArguments(checked(constructor), 0, readers);
      return new RecordHandles(
          MethodHandles.permuteArguments(
              reader, methodType(Object.class, BoundedInput.class), new int[readers.length]),
          writer);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  Object read(BoundedInput in) throws IOException {
    try {
      return (Object) reader.invokeExact(in);
    } catch (IOException | RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  void write(@Nullable Object value, Output out) throws IOException {
    try {
      writer.invokeExact(out, value);
    } catch (IOException | RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  private static MethodHandle checked(Constructor<?> constructor)
      throws ReflectiveOperationException {
    MethodHandle make = LOOKUP.unreflectConstructor(constructor);
    MethodHandle invalid =
        LOOKUP
            .findStatic(
                RecordCodec.class,
                "invalid",
                methodType(MalformedException.class, Constructor.class))
            .bindTo(constructor);
    MethodHandle refuse =
        MethodHandles.filterReturnValue(
            invalid, MethodHandles.throwException(Object.class, MalformedException.class));
    return MethodHandles.catchException(
        make.asType(make.type().changeReturnType(Object.class)),
        RuntimeException.class,
        MethodHandles.dropArguments(refuse, 0, RuntimeException.class));
  }

  private static MethodHandle readerOf(Class<?> type, Codec codec)
      throws ReflectiveOperationException {
    if (type.isPrimitive()) {
      return MethodHandles.filterReturnValue(
          LOOKUP.findVirtual(BoundedInput.class, "avro", methodType(BinaryDecoder.class)),
          LOOKUP.findVirtual(BinaryDecoder.class, "read" + nameOf(type), methodType(type)));
    }
    return LOOKUP
        .bind(codec, "read", methodType(Object.class, BoundedInput.class))
        .asType(methodType(type, BoundedInput.class));
  }

  private static MethodHandle writerOf(Class<?> type, Codec codec)
      throws ReflectiveOperationException {
    if (type.isPrimitive()) {
      return LOOKUP.findVirtual(Output.class, "write" + nameOf(type), methodType(void.class, type));
    }
    MethodHandle write =
        LOOKUP.bind(codec, "write", methodType(void.class, Object.class, Output.class));
    return MethodHandles.permuteArguments(
            write, methodType(void.class, Output.class, Object.class), 1, 0)
        .asType(methodType(void.class, Output.class, type));
  }

  /** As in the names of Avro's methods. */
  private static String nameOf(Class<?> primitive) {
    return Character.toUpperCase(primitive.getName().charAt(0)) + primitive.getName().substring(1);
  }
}
