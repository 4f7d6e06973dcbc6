package io.zeph.benchmarks.replay;

import io.zeph.benchmarks.trustees.Report;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * An unpacked archive, which is run as a user would run it.
 *
 * @param scratch a folder of its own, for its output and its archives of classes
 */
record Installation(Path home, Path scratch) {

  /** A shell's {@code times} ends with the user and system time of its children. */
  private static final String TIMED = "out=$1; shift; \"$@\" >\"$out\" || exit; times";

  private static final Pattern TIME = Pattern.compile("(\\d+)m([\\d.,]+)s");
  private static final Duration ARCHIVING_LIMIT = Duration.ofMinutes(5);

  /** What one command printed, and the seconds that it took. */
  record Run(List<String> output, double processor, double elapsed) {}

  Run run(List<String> arguments) throws IOException, InterruptedException {
    Path out = Files.createDirectories(scratch).resolve("stdout");
    Path err = scratch.resolve("stderr");
    ProcessBuilder shell =
        new ProcessBuilder(
                "sh", "-c", TIMED, "sh", out.toString(), home.resolve("bin/zeph").toString())
            .redirectError(err.toFile());
    shell.command().addAll(arguments);
    shell.environment().keySet().removeAll(List.of("JAVA_OPTS", "ZEPH_JAVA_OPTS"));
    shell.environment().put("ZEPH_CACHE_DIR", scratch.resolve("cache").toString());

    long started = System.nanoTime();
    Process process = shell.start();
    List<String> times = process.inputReader().lines().toList();
    if (process.waitFor() != 0) {
      throw new IllegalStateException(
          home + " failed on " + arguments + ":\n" + Files.readString(err));
    }
    double elapsed = Report.secondsSince(started);
    double processor =
        TIME.matcher(times.get(1))
            .results()
            .mapToDouble(
                time ->
                    60 * Double.parseDouble(time.group(1))
                        + Double.parseDouble(time.group(2).replace(',', '.')))
            .sum();
    return new Run(Files.readAllLines(out), processor, elapsed);
  }

  /**
   * Waits for the archive that a command's first run has left to the background, and returns the
   * seconds that it took.
   */
  double awaitClassArchive(String command) throws IOException, InterruptedException {
    long started = System.nanoTime();
    while (!hasClassArchive(command)) {
      if (Report.secondsSince(started) > ARCHIVING_LIMIT.toSeconds()) {
        throw new IllegalStateException("the classes of " + command + " were never archived");
      }
      Thread.sleep(200);
    }
    return Report.secondsSince(started);
  }

  private boolean hasClassArchive(String command) throws IOException {
    try (Stream<Path> files = Files.walk(scratch)) {
      return files.anyMatch(file -> file.toString().endsWith("-" + command + ".jsa"));
    } catch (UncheckedIOException fileWasRenamed) {
      return false;
    }
  }
}
