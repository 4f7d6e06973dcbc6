package io.zeph.shared.internal.wire;

import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.Field;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What a type looks like in each format version, as its annotations say. */
final class Layouts {
  private Layouts() {}

  /** The last version in which a type, or anything in it, changed. */
  static int latestVersion(Class<?> type) {
    return latestVersion(type, new HashSet<>());
  }

  /** The record that has a type's fields in a version: the type itself, or a frozen one. */
  static Class<?> record(Class<?> type, int version) {
    Changed changed = type.getAnnotation(Changed.class);
    if (changed != null && version < changed.in()) {
      return record(changed.was(), version);
    }
    WrittenAs other = type.getAnnotation(WrittenAs.class);
    return other == null ? type : other.value();
  }

  static List<Class<?>> variants(Class<?> sealed, int version) {
    return Arrays.stream(sealed.getPermittedSubclasses())
        .filter(variant -> since(variant) <= version)
        .toList();
  }

  static List<Enum<?>> constants(Class<?> type, int version) {
    return constants(type).stream().filter(each -> since(field(each)) <= version).toList();
  }

  static List<Enum<?>> constants(Class<?> type) {
    return List.of((Enum<?>[]) type.getEnumConstants());
  }

  static Optional<Enum<?>> unknown(Class<?> type) {
    return constants(type).stream()
        .filter(each -> field(each).isAnnotationPresent(Unknown.class))
        .findFirst();
  }

  private static int latestVersion(Class<?> type, Set<Class<?>> seen) {
    int latest = 1;
    if (!seen.add(type)) {
      return latest;
    }
    if (type.isEnum() && unknown(type).isEmpty()) {
      for (Enum<?> constant : constants(type)) {
        latest = Math.max(latest, since(field(constant)));
      }
    } else if (type.isSealed()) {
      for (Class<?> variant : type.getPermittedSubclasses()) {
        latest = Math.max(latest, Math.max(since(variant), latestVersion(variant, seen)));
      }
    } else if (type.isRecord()) {
      Changed changed = type.getAnnotation(Changed.class);
      latest = changed == null ? latest : changed.in();
      for (RecordComponent component : record(type, latest).getRecordComponents()) {
        latest = Math.max(latest, latestVersion(element(component.getAnnotatedType()), seen));
      }
    }
    return latest;
  }

  private static Class<?> element(AnnotatedType type) {
    Class<?> raw = Codecs.rawClass(type);
    return raw == List.class || raw == Map.class ? element(Codecs.lastArgument(type)) : raw;
  }

  private static int since(AnnotatedElement element) {
    Since since = element.getAnnotation(Since.class);
    return since == null ? 1 : since.value();
  }

  private static Field field(Enum<?> constant) {
    try {
      return constant.getDeclaringClass().getField(constant.name());
    } catch (NoSuchFieldException e) {
      throw new IllegalStateException(e);
    }
  }
}
