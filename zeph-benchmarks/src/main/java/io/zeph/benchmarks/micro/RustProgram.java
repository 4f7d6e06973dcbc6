package io.zeph.benchmarks.micro;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** Builds a Rust program of the checkout for release, and reads what it prints. */
public final class RustProgram {
  private RustProgram() {}

  /** Runs an example of the Rust core, which prints a number on each line. */
  static double[] example(String name, String... arguments)
      throws IOException, InterruptedException {
    List<String> words = new ArrayList<>(List.of("--example", name));
    words.addAll(List.of(arguments));
    return run("zeph-crypto/native", words).lines().mapToDouble(Double::parseDouble).toArray();
  }

  /** Returns what {@code cargo run} prints in a folder. */
  public static String run(String folder, List<String> arguments)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of("cargo", "run", "-q", "--locked", "--release"));
    command.addAll(arguments);
    Process process =
        new ProcessBuilder(command)
            .directory(Checkout.resolve(folder).toFile())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException(String.join(" ", command) + " failed");
    }
    return output;
  }
}
