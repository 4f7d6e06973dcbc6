package io.zeph.cli.internal.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.cli.Main;
import io.zeph.cli.internal.config.SmallFiles;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;

/** What a command that ran in this process left behind. */
public record Ran(int code, String out, String err) {
  public static Ran zeph(Object... args) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int code = Main.run(Arrays.stream(args).map(String::valueOf).toArray(String[]::new), out, err);
    return new Ran(
        code, out.toString(StandardCharsets.UTF_8), err.toString(StandardCharsets.UTF_8));
  }

  public String succeeded() {
    assertThat(code).as(err).isZero();
    return out;
  }

  public Path into(Path file) {
    SmallFiles.replace(file, succeeded(), SmallFiles.Readers.OWNER);
    return file;
  }

  public void failed(int expectedCode, String... messageParts) {
    assertThat(err).contains(messageParts).doesNotContain("unexpected failure");
    assertThat(code).as(err).isEqualTo(expectedCode);
  }
}
