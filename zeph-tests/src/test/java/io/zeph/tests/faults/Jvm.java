package io.zeph.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A Java process that a drill can kill and start again. Its output goes to one log. */
public final class Jvm {
  private static final String LISTENING = " is listening on ";

  private final String name;
  private final Path log;
  private final List<String> command = new ArrayList<>();
  private final Consumer<String> listener;
  private Process process;
  private Thread reader;
  private volatile String address;

  /** {@code listener} takes the lines that start with an at sign, in place of the log. */
  Jvm(
      String name,
      Path folder,
      List<String> options,
      Consumer<String> listener,
      Class<?> main,
      Object... args) {
    this.name = name;
    this.log = folder.resolve(name + ".log");
    this.listener = listener;
    command.add(tool("java"));
    // A dozen of these share a few cores, and most live for seconds.
    command.addAll(
        List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:+ExitOnOutOfMemoryError"));
    command.add("-Djava.io.tmpdir=" + folder);
    command.addAll(options);
    command.add(main.getName());
    Stream.of(args).map(Object::toString).forEach(command::add);
  }

  String name() {
    return name;
  }

  long pid() {
    return process.pid();
  }

  boolean isAlive() {
    return process != null && process.isAlive();
  }

  /** The URL that a daemon has printed since its last start. */
  String address() {
    return Objects.requireNonNull(address, name + " is not listening yet");
  }

  void start() {
    address = null;
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder
        .environment()
        .keySet()
        .removeIf(key -> key.startsWith("ZEPH_") && !key.equals("ZEPH_LOG"));
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    try {
      Process started = builder.start();
      process = started;
      reader = new Thread(() -> read(started), name);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    reader.start();
  }

  /** SIGKILL. */
  void kill() {
    if (process != null) {
      // Process.destroyForcibly would also drop the output that is still in the pipe.
      process.toHandle().destroyForcibly();
      awaitEnd();
    }
  }

  /** SIGTERM. */
  void stop() {
    process.toHandle().destroy();
    awaitEnd();
  }

  /** From now on every write to a file fails, as on a full disk. */
  void fillDisk() {
    limitFiles("0");
  }

  void freeDisk() {
    limitFiles("unlimited");
  }

  String log() {
    try {
      return Files.readString(log);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The path of one of this JDK's programs. */
  public static String tool(String name) {
    return Path.of(System.getProperty("java.home"), "bin", name).toString();
  }

  /** Runs a short program to its end, and returns what it printed. */
  public static String run(String... command) {
    try {
      Process tool = new ProcessBuilder(command).redirectErrorStream(true).start();
      String printed = new String(tool.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
      assertThat(tool.onExit().join().exitValue()).as("%s: %s", command[0], printed).isZero();
      return printed;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void limitFiles(String bytes) {
    run("prlimit", "--pid", Long.toString(pid()), "--fsize=" + bytes + ":");
  }

  private void awaitEnd() {
    try {
      reader.join(60_000);
      assertThat(process.waitFor(1, TimeUnit.SECONDS)).as("%s has ended", name).isTrue();
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  private void read(Process source) {
    try (BufferedReader lines = source.inputReader(StandardCharsets.UTF_8)) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        if (line.contains(LISTENING)) {
          address = line.substring(line.indexOf(LISTENING) + LISTENING.length());
        }
        if (line.startsWith("@")) {
          listener.accept(line.substring(1));
        } else {
          Files.writeString(log, line + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
