package io.zeph.tests.compatibility;

import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.MalformedException;
import io.zeph.tests.MainSources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.avro.SchemaNormalization;

/** A {@code Format} or {@code Table} in the main sources. Many are private to their class. */
record Declared(Format<?> format, boolean table) {
  private static final Pattern USE =
      Pattern.compile("\\bFormat\\s*\\.of\\(|\\bnew Table<[\\w.]*>\\(");
  private static final Pattern ARGUMENTS =
      Pattern.compile("\\s*(?:[\\w.()]+,\\s*)?FormatId\\.(\\w+),\\s*([\\w.]+)\\.class");

  static final List<Declared> ALL = scan();

  /** Those that a release had. */
  static List<Declared> releasedIn(Fixtures release) throws IOException {
    List<String> names =
        Files.readAllLines(release.fingerprints()).stream()
            .map(line -> line.split(" ", 4)[3])
            .toList();
    return ALL.stream().filter(each -> names.contains(each.name())).toList();
  }

  String name() {
    return format.name();
  }

  /** Changes with the layout of the bytes, even in parts that no fixture holds. */
  String fingerprint(int version) {
    return "%016x version %d %s"
        .formatted(
            SchemaNormalization.parsingFingerprint64(format.avroSchema(version)), version, name());
  }

  /** The value, with or without a tag behind it, if the bytes have this format. */
  Optional<Object> tryRead(byte[] bytes) {
    if (!format.matches(bytes)) {
      return Optional.empty();
    }
    try {
      return Optional.of(format.decode(bytes));
    } catch (MalformedException untagged) {
      try {
        return Optional.of(format.decodeTagged(bytes));
      } catch (MalformedException tagged) {
        return Optional.empty();
      }
    }
  }

  @Override
  public String toString() {
    return name();
  }

  private static List<Declared> scan() {
    List<Declared> all = new ArrayList<>();
    try {
      for (Map.Entry<String, Path> file : MainSources.ALL.entrySet()) {
        if (file.getValue().endsWith("Table.java")) {
          continue;
        }
        String source = Files.readString(file.getValue());
        for (MatchResult use : USE.matcher(source).results().toList()) {
          all.add(parse(file.getKey(), source, use));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    all.sort(Comparator.comparing(Declared::name));
    return List.copyOf(all);
  }

  private static Declared parse(String file, String source, MatchResult use) {
    Matcher arguments = ARGUMENTS.matcher(source).region(use.end(), source.length());
    if (!arguments.lookingAt()) {
      throw new AssertionError(file + ": write a format's id and class as literals");
    }
    Class<?> type = resolve(file, source, arguments.group(2));
    return new Declared(
        Format.of(FormatId.valueOf(arguments.group(1)), type), use.group().startsWith("new"));
  }

  private static Class<?> resolve(String own, String source, String type) {
    Matcher imported =
        Pattern.compile("import ([\\w.]+\\.)" + type.split("\\.", -1)[0] + ";").matcher(source);
    String home = imported.find() ? imported.group(1) : own.substring(0, own.lastIndexOf('.') + 1);
    for (String prefix : List.of(own + "$", home)) {
      try {
        return Class.forName(prefix + type.replace('.', '$'));
      } catch (ClassNotFoundException e) {
        // It may be in the next place.
      }
    }
    throw new AssertionError(own + ": cannot find the class " + type);
  }
}
