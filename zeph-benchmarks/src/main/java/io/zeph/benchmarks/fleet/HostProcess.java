package io.zeph.benchmarks.fleet;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** A running {@link Host}, as the benchmark sees it. */
final class HostProcess implements AutoCloseable {
  private final String name;
  private final Process process;
  private final PrintStream commands;
  private final BufferedReader answers;

  /** By thread, since the JVM ends compiler threads that are idle. */
  private final Map<String, Long> compilerNanos = new HashMap<>();

  HostProcess(String name, Process process) {
    this.name = name;
    this.process = process;
    commands = new PrintStream(process.getOutputStream(), true, StandardCharsets.UTF_8);
    answers = process.inputReader(StandardCharsets.UTF_8);
  }

  /** Sends a command, whose {@link #answer} must be read later. */
  void tell(String command, long... arguments) {
    commands.println(
        command
            + Arrays.stream(arguments).mapToObj(each -> " " + each).collect(Collectors.joining()));
  }

  String answer() throws IOException {
    for (String line = answers.readLine(); line != null; line = answers.readLine()) {
      if (line.startsWith(Host.ANSWER)) {
        return line.substring(Host.ANSWER.length());
      }
      System.err.println(name + ": " + line);
    }
    throw new IllegalStateException("the process " + name + " has ended");
  }

  void run(String command, long... arguments) throws IOException {
    tell(command, arguments);
    String unused = answer();
  }

  long ask(String question) throws IOException {
    tell(question);
    return Long.parseLong(answer());
  }

  ProcessorTime processorTime() throws IOException {
    Path threads = Path.of("/proc", Long.toString(process.pid()), "task");
    for (String id : Objects.requireNonNullElse(threads.toFile().list(), new String[0])) {
      try {
        if (Files.readString(threads.resolve(id + "/comm")).contains("CompilerThre")) {
          compilerNanos.put(
              id,
              Long.parseLong(
                  Files.readString(threads.resolve(id + "/schedstat")).split(" ", 2)[0]));
        }
      } catch (IOException e) {
        if (Files.exists(threads.resolve(id))) {
          throw e;
        }
      }
    }
    double compiler = compilerNanos.values().stream().mapToLong(Long::longValue).sum() / 1e9;
    return new ProcessorTime(
        process.info().totalCpuDuration().orElseThrow().toNanos() / 1e9 - compiler, compiler);
  }

  /** An orderly stop. */
  @Override
  public void close() {
    commands.close();
    process.onExit().completeOnTimeout(process, 1, TimeUnit.MINUTES).join().destroyForcibly();
  }
}
