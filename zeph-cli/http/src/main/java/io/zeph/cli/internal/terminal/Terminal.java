package io.zeph.cli.internal.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.util.Map;

/** What a command knows of its process: two UTF-8 streams, a progress line, the environment. */
public final class Terminal {
  /** Set by the launcher, since Java cannot tell whether stderr is a terminal. */
  private static final String STDERR_IS_TERMINAL = "zeph.stderr.terminal";

  private final PrintWriter out;
  private final PrintWriter err;
  private final Progress progress;
  private final Map<String, String> environment;

  public Terminal(
      OutputStream out, OutputStream err, boolean interactive, Map<String, String> environment) {
    this.out = new PrintWriter(new ResultStream(out), false, UTF_8);
    this.err = new PrintWriter(err, true, UTF_8);
    this.progress = new Progress(this.err, interactive, System::nanoTime);
    this.environment = Map.copyOf(environment);
  }

  public static Terminal ofProcess() {
    return new Terminal(
        new FileOutputStream(FileDescriptor.out),
        System.err,
        Boolean.getBoolean(STDERR_IS_TERMINAL),
        System.getenv());
  }

  /**
   * Results only, buffered. A write throws {@link ClosedPipeException} once the reader has gone.
   * Call {@link Progress#clear()} first, as both streams may share a screen.
   */
  public PrintWriter out() {
    return out;
  }

  public PrintWriter err() {
    return err;
  }

  public Progress progress() {
    return progress;
  }

  public Map<String, String> environment() {
    return environment;
  }

  public void warn(String message) {
    progress.note("zeph: warning: " + message);
  }

  void error(String message) {
    progress.clear();
    progress.note("zeph: " + message.strip().replaceAll("\\s*\\R\\s*", " "));
  }

  boolean debug() {
    String value = environment.getOrDefault("ZEPH_DEBUG", "");
    return !value.isEmpty() && !value.equals("0");
  }
}
