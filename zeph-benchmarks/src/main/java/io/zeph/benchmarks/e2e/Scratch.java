package io.zeph.benchmarks.e2e;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.kafka.common.utils.Utils;

/** A temporary folder, deleted with all that it holds. */
public record Scratch(Path path) implements AutoCloseable {
  public static Scratch create() throws IOException {
    return new Scratch(Files.createTempDirectory("zeph-benchmark"));
  }

  @Override
  public void close() throws IOException {
    Utils.delete(path.toFile());
  }
}
