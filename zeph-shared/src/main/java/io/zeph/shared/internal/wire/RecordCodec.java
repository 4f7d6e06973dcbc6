package io.zeph.shared.internal.wire;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A Java record as an Avro record. Its constructor's checks also guard what is read. */
final class RecordCodec implements Codec {

  /** Handles take milliseconds to make, which only a record that is used this often pays back. */
  static final int USES_BEFORE_HANDLES = 20_000;

  private final Constructor<?> constructor;
  private final List<Method> accessors = new ArrayList<>();
  private final List<Codec> fields = new ArrayList<>();

  // A race only makes the handles later, or twice.
  private int uses;
  private @Nullable RecordHandles handles;

  RecordCodec(Class<?> type, Codecs codecs) {
    RecordComponent[] components = type.getRecordComponents();
    for (RecordComponent component : components) {
      Method accessor = component.getAccessor();
      accessor.setAccessible(true);
      accessors.add(accessor);
      fields.add(codecs.of(component.getAnnotatedType()));
    }
    try {
      constructor =
          type.getDeclaredConstructor(
              Arrays.stream(components).map(RecordComponent::getType).toArray(Class<?>[]::new));
      constructor.setAccessible(true);
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void write(@Nullable Object value, Output out) throws IOException {
    RecordHandles quick = handles();
    if (quick != null) {
      quick.write(value, out);
      return;
    }
    try {
      for (int i = 0; i < fields.size(); i++) {
        fields.get(i).write(accessors.get(i).invoke(value), out);
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public Object read(BoundedInput in) throws IOException {
    in.enter();
    RecordHandles quick = handles();
    Object value = quick != null ? quick.read(in) : readByReflection(in);
    in.leave();
    return value;
  }

  static MalformedException invalid(Constructor<?> constructor) {
    return new MalformedException("invalid " + constructor.getDeclaringClass().getSimpleName());
  }

  private @Nullable RecordHandles handles() {
    if (handles == null && ++uses > USES_BEFORE_HANDLES) {
      handles = RecordHandles.of(constructor, accessors, fields);
    }
    return handles;
  }

  private Object readByReflection(BoundedInput in) throws IOException {
    @Nullable Object[] values = new Object[fields.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = fields.get(i).read(in);
    }
    try {
      return constructor.newInstance(values);
    } catch (InvocationTargetException e) {
      throw invalid(constructor);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
