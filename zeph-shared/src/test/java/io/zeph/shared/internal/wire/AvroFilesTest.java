package io.zeph.shared.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.avro.SchemaFormatter;
import org.junit.jupiter.api.Test;

/** Formats follow from Java records, so a harmless-looking edit can change what is on the wire. */
class AvroFilesTest {
  private static final Path FOLDER = Path.of("..", "docs", "avro");

  static List<Format<?>> formats() {
    return Sample.all().stream().<Format<?>>map(Sample::format).distinct().toList();
  }

  @Test
  void avroSchemas_equalTheCommittedFiles() throws IOException {
    for (Format<?> format : formats()) {
      Path file = FOLDER.resolve(format.name().replace(' ', '-') + ".avsc");
      String schema =
          SchemaFormatter.format("json/pretty", format.avroSchema(Format.NEWEST_VERSION));
      if (Boolean.getBoolean("zeph.writeAvro")) {
        Files.writeString(file, schema + "\n");
      }
      assertThat(schema)
          .as("%s changed. If that is meant, run this test with -Dzeph.writeAvro=true", file)
          .isEqualToIgnoringWhitespace(Files.readString(file));
    }
  }

  @Test
  void everyFormatOfThisModule_hasASample() throws IOException {
    long declared = 0;
    try (Stream<Path> files = Files.walk(Path.of("src", "main", "java"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        declared +=
            Pattern.compile("\\bFormat\\.of\\(").matcher(Files.readString(file)).results().count();
      }
    }
    assertThat(formats()).hasSize((int) declared);
  }
}
