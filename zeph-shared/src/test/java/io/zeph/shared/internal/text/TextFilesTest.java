package io.zeph.shared.internal.text;

import static io.zeph.shared.internal.Fixtures.assertInvalid;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TextFilesTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void read_markAndForeignLineEnds_givesCleanText(String charset) throws IOException {
    Path file =
        Files.writeString(folder.resolve("a"), "\uFEFFa: é\r\nb\rc\n", Charset.forName(charset));
    assertThat(TextFiles.read(file)).isEqualTo("a: é\nb\nc\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"ISO-8859-1", "UTF-16LE"})
  void decode_otherEncoding_namesTheLine(String charset) {
    byte[] bytes = "a\nZürich\n".getBytes(Charset.forName(charset));
    assertInvalid(() -> TextFiles.decode("f", bytes))
        .hasMessageStartingWith("f:2: this is not UTF-8");
  }

  @Test
  void read_unreadable_namesTheCause() throws IOException {
    Path large = Files.write(folder.resolve("large"), new byte[TextFiles.MAX_BYTES + 1]);
    assertInvalid(() -> TextFiles.read(large)).hasMessageContaining("larger than 1 MiB");
    assertInvalid(() -> TextFiles.read(folder)).hasMessageContaining("a folder");
    assertInvalid(() -> TextFiles.read(folder.resolve("none")))
        .hasMessageEndingWith("none: no such file");
    assertInvalid(() -> TextFiles.decode("f", new byte[] {'a', 0}))
        .hasMessageContaining("not UTF-8");
  }
}
