package io.zeph.tests.broker;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.zeph.cli.Main;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A finished run of the {@code zeph} command, as a process with a heap of 1 GiB. */
record ZephProcess(int code, Path out, String err) {
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  static ZephProcess run(Path folder, Stream<?> arguments)
      throws IOException, InterruptedException {
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    List<String> command =
        new ArrayList<>(
            List.of(
                java.toString(),
                "-Xmx1g",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
    arguments.map(Object::toString).forEach(command::add);
    Path out = Files.createTempFile(folder, "out", null);
    Path err = Files.createTempFile(folder, "err", null);
    Process process =
        new ProcessBuilder(command)
            .redirectOutput(out.toFile())
            .redirectError(err.toFile())
            .start();
    try {
      return new ZephProcess(process.waitFor(), out, Files.readString(err));
    } finally {
      process.destroyForcibly();
    }
  }

  /** The JSON lines of a run that succeeded. */
  List<JsonNode> rows() throws IOException {
    assertThat(code).as(err).isZero();
    return JSON.readerFor(JsonNode.class).<JsonNode>readValues(out.toFile()).readAll();
  }
}
