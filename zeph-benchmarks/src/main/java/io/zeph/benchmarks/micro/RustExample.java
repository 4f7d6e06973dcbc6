package io.zeph.benchmarks.micro;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** Runs an example program of the Rust core, and reads the numbers that it prints. */
final class RustExample {
  private RustExample() {}

  static double[] run(String name, String... arguments) throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(List.of("cargo", "run", "-q", "--locked", "--release", "--example", name));
    command.addAll(List.of(arguments));
    Process process =
        new ProcessBuilder(command)
            .directory(Checkout.resolve("zeph-crypto/native").toFile())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException(String.join(" ", command) + " failed");
    }
    return output.lines().mapToDouble(Double::parseDouble).toArray();
  }
}
