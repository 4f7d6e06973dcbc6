package io.zeph.tests.fuzz;

import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.text.TextFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The files under {@code examples/}, as seeds. */
final class Examples {
  private Examples() {}

  static List<String> texts(String pattern) {
    try (Stream<Path> files =
        Files.find(
            Path.of("../examples"),
            2,
            (path, about) -> path.getFileName().toString().matches(pattern))) {
      return files.sorted().map(TextFiles::read).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static List<Schema> schemas() {
    return texts("schema.yaml").stream().map(text -> SchemaParser.parse("schema", text)).toList();
  }

  static byte[] utf8(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }
}
