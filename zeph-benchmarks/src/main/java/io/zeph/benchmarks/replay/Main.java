package io.zeph.benchmarks.replay;

import io.zeph.benchmarks.e2e.Scratch;
import io.zeph.benchmarks.replay.Installation.Run;
import io.zeph.benchmarks.trustees.Report;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/**
 * The processor time of whole commands, against the last release's. It builds both archives, unless
 * {@code ZEPH_LAST_RELEASE} or {@code ZEPH_THIS_RELEASE} names an unpacked one.
 */
public final class Main {
  private static final Path ROOT = Path.of(System.getProperty("zeph.root", "..")).toAbsolutePath();
  private static final List<String> HELP = List.of("--help");

  private interface Job {
    Run on(Installation zeph) throws IOException, InterruptedException;
  }

  /** Several runs of one job. */
  private record Runs(List<Run> all) {
    double processor() {
      return Report.median(all.stream().map(Run::processor).toList());
    }

    @Override
    public String toString() {
      return String.format(
          Locale.ROOT,
          "%.2f s of processor time in %.2f s",
          processor(),
          Report.median(all.stream().map(Run::elapsed).toList()));
    }
  }

  private final Installation last;
  private final Installation current;
  private final Path example;
  private final String release;
  private final int repeats;

  private Main(Path scratch, int repeats) throws IOException, InterruptedException {
    this.repeats = repeats;
    Path lastHome = lastRelease();
    example = lastHome.resolve("examples/smart-meter");
    last = new Installation(lastHome, scratch.resolve("last"));
    current = new Installation(thisRelease(), scratch.resolve("current"));
    release = last.run(List.of("--version")).output().get(0).replace("zeph ", "");
  }

  /** Takes {@code --quick}, for one run of each replay in place of three. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    boolean quick = List.of(arguments).equals(List.of("--quick"));
    if (!quick && arguments.length > 0) {
      System.err.println("usage: run replay [--quick]");
      System.exit(2);
    }
    try (Scratch scratch = Scratch.create()) {
      new Main(scratch.path(), quick ? 1 : 3).run(scratch.path());
    }
  }

  private void run(Path folder) throws IOException, InterruptedException {
    Job help = zeph -> zeph.run(HELP);
    firstRun("help", help);
    Report.note(
        "zeph --help: %s; %s: %s", repeat(help, current, 5), release, repeat(help, last, 5));

    Readings dozen = Readings.generate(example, folder, 12);
    firstRun("replay", dozen::replayOn);
    compare("dozen", dozen);
    String datasets = System.getenv("ZEPH_DATASETS");
    if (datasets == null) {
      Report.note("Set ZEPH_DATASETS to replay the London readings too.");
    } else {
      compare("london", Readings.london(example, Path.of(datasets)));
    }

    Runs few = repeat(Readings.generate(example, folder, 1_000)::replayOn, current, repeats);
    Runs many = repeat(Readings.generate(example, folder, 10_000)::replayOn, current, repeats);
    Report.note("1,000 owners: %s; 10,000: %s", few, many);
    Report.ratio("replay-10k/1k", many.processor() / few.processor());
  }

  /** The one run after an installation that has no archive of its classes. */
  private void firstRun(String command, Job job) throws IOException, InterruptedException {
    Runs first = repeat(job, current, 1);
    Report.note(
        "The first run of %s: %s, then %.1f s to archive its classes",
        command, first, current.awaitClassArchive(command));
  }

  private void compare(String name, Readings readings) throws IOException, InterruptedException {
    List<Run> before = new ArrayList<>();
    List<Run> after = new ArrayList<>();
    // In turns, so that a change in the machine's speed reaches both sides.
    for (int i = 0; i < repeats; i++) {
      before.add(readings.replayOn(last));
      after.add(readings.replayOn(current));
      if (!after.get(i).output().equals(before.get(i).output())) {
        throw new IllegalStateException("the rows of " + name + " differ from those of " + release);
      }
    }
    Report.note("%s: %s; %s: %s", name, new Runs(after), release, new Runs(before));
    Report.ratio(
        "replay-" + name + "/" + release,
        new Runs(after).processor() / new Runs(before).processor());
  }

  private static Runs repeat(Job job, Installation zeph, int times)
      throws IOException, InterruptedException {
    List<Run> runs = new ArrayList<>();
    for (int i = 0; i < times; i++) {
      runs.add(job.on(zeph));
    }
    return new Runs(runs);
  }

  private static Path lastRelease() throws IOException, InterruptedException {
    String given = System.getenv("ZEPH_LAST_RELEASE");
    return Path.of(
        given != null ? given : build(ROOT.resolve("zeph-tests/last-release").toString()));
  }

  private static Path thisRelease() throws IOException, InterruptedException {
    String given = System.getenv("ZEPH_THIS_RELEASE");
    if (given != null) {
      return Path.of(given);
    }
    build(ROOT.resolve("zeph").toString(), "--version");
    return ROOT.resolve("zeph-cli/target/launcher");
  }

  /** Runs a script, and returns what it prints. */
  private static String build(String... command) throws IOException, InterruptedException {
    ProcessBuilder script =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
    // No archiving may go on beside the measurements.
    script.environment().put("ZEPH_CACHE_DIR", "");
    Process process = script.start();
    String output = process.inputReader().lines().collect(Collectors.joining());
    if (process.waitFor() != 0) {
      throw new IllegalStateException(command[0] + " failed");
    }
    return output;
  }
}
