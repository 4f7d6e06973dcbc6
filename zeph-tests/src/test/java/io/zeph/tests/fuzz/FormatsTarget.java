package io.zeph.tests.fuzz;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaField;
import com.tngtech.archunit.core.domain.JavaType;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.MalformedException;
import io.zeph.tests.world.Logs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Every sent or stored format. What decodes must encode, and decode again to the same value. */
final class FormatsTarget implements FuzzTarget {
  private static final FormatId ID = FormatId.SHARE;

  private final List<Format<?>> formats = new ArrayList<>();

  /** Finds the type of each field that is a format or a table, so that none can be forgotten. */
  FormatsTarget() {
    Map<String, JavaClass> types = new TreeMap<>();
    for (JavaClass owner :
        ArchConfiguration.<JavaClasses>withThreadLocalScope(
            settings -> {
              settings.setResolveMissingDependenciesFromClassPath(false);
              return new ClassFileImporter()
                  .withImportOption(new ImportOption.DoNotIncludeTests())
                  .importPackages("io.zeph");
            })) {
      for (JavaField field : owner.getFields()) {
        if (field.getRawType().isEquivalentTo(Format.class)
            || field.getRawType().isEquivalentTo(Table.class)) {
          for (JavaType type : field.getType().getAllInvolvedRawTypes()) {
            types.put(type.getName(), type.toErasure());
          }
        }
      }
    }
    types.values().stream()
        .map(JavaClass::reflect)
        .filter(type -> type.isRecord() || type.isSealed())
        .forEach(type -> formats.add(Format.of(ID, type)));
  }

  /** Offers all that a real window sends or stores to each format, and keeps a few that fit. */
  @Override
  public List<byte[]> seeds() {
    List<byte[]> values = new ArrayList<>();
    try (Scene scene = new Scene().request()) {
      scene.world.tasks().forEach(task -> values.addAll(task.state().entries().values()));
      scene.finish().world.logs().all().stream()
          .map(Logs.Message::value)
          .filter(Objects::nonNull)
          .forEach(values::add);
    }
    return IntStream.range(0, formats.size())
        .boxed()
        .flatMap(
            kind ->
                values.stream()
                    .flatMap(FormatsTarget::bodies)
                    .map(body -> FuzzTarget.withKind(kind, body))
                    .filter(this::run)
                    .limit(8))
        .toList();
  }

  @Override
  public boolean run(byte[] input) {
    Format<?> format = formats.get(FuzzTarget.kind(input, formats.size()));
    boolean read = false;
    for (int version = 1; version <= format.version(); version++) {
      read |=
          roundTrip(
              format,
              FuzzTarget.withKind(
                  ID.letter(), FuzzTarget.withKind(version, FuzzTarget.body(input))));
    }
    return read;
  }

  private static Stream<byte[]> bodies(byte[] value) {
    return IntStream.of(value.length, Format.taggedLength(value))
        .filter(end -> end > 2)
        .mapToObj(end -> Arrays.copyOfRange(value, 2, end));
  }

  private static <T> boolean roundTrip(Format<T> format, byte[] bytes) {
    T value;
    try {
      value = format.decode(bytes);
    } catch (MalformedException e) {
      return false;
    }
    byte[] encoded = format.encode(value);
    if (!Arrays.equals(encoded, format.encode(format.decode(encoded)))) {
      throw new AssertionError(format.name() + " changes when it is written and read");
    }
    return true;
  }
}
