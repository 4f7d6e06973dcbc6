package io.zeph.benchmarks.micro;

import java.lang.management.ManagementFactory;
import java.lang.management.OperatingSystemMXBean;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs one benchmark at a time in a fresh JVM. Callers repeat their list {@code passes} times. */
record Jmh(int passes, int warmUps, int iterations, int iterationMillis) {
  static final Jmh QUICK = new Jmh(2, 8, 7, 125);
  static final Jmh FULL = new Jmh(5, 6, 5, 500);

  /** A benchmark method with its parameters. One call of it does {@code operations} things. */
  record Case(Class<?> type, String method, Map<String, Object> parameters, int operations) {
    static Case of(Class<?> type, String method) {
      return new Case(type, method, Map.of(), 1);
    }
  }

  /** One iteration's processor time and allocation, per operation. */
  record Sample(double nanos, double bytes) {}

  /** For much Java code, which takes the compiler longer. */
  Jmh patient() {
    return new Jmh(passes, 3 * warmUps, iterations, iterationMillis);
  }

  /** Takes {@code native} or {@code java} as the engine, so that no fallback goes unnoticed. */
  List<Sample> run(Case work, String engine) throws RunnerException {
    TimeValue iteration = TimeValue.milliseconds(Math.round(iterationMillis * crowding()));
    ChainedOptionsBuilder options =
        new OptionsBuilder()
            .include(Pattern.quote(work.type().getName() + "." + work.method()) + "$")
            .mode(Mode.AverageTime)
            .timeUnit(TimeUnit.NANOSECONDS)
            .operationsPerInvocation(work.operations())
            .forks(1)
            .jvmArgsAppend(
                "-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch", "-Xbatch", "-Dzeph.crypto=" + engine)
            .warmupIterations(warmUps)
            .warmupTime(iteration)
            .measurementIterations(iterations)
            .measurementTime(iteration)
            .addProfiler(GCProfiler.class)
            .addProfiler(CpuTimeProfiler.class)
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT);
    work.parameters().forEach((name, value) -> options.param(name, value.toString()));
    return new Runner(options.build())
        .runSingle().getBenchmarkResults().stream()
            .flatMap(fork -> fork.getIterationResults().stream())
            .map(Jmh::sample)
            .toList();
  }

  /** Other work on the machine only ever adds time, so this is the least disturbed sample. */
  static Sample fastest(List<Sample> samples) {
    return Collections.min(samples, Comparator.comparingDouble(Sample::nanos));
  }

  /** How much longer warm-up takes while other programs share the processors, from 1 to 4. */
  static double crowding() {
    OperatingSystemMXBean system = ManagementFactory.getOperatingSystemMXBean();
    return Math.min(
        4, Math.max(1, system.getSystemLoadAverage() / system.getAvailableProcessors()));
  }

  private static Sample sample(IterationResult iteration) {
    var allocation = iteration.getSecondaryResults().get("gc.alloc.rate.norm");
    return new Sample(
        Objects.requireNonNull(iteration.getSecondaryResults().get(CpuTimeProfiler.RESULT))
            .getScore(),
        allocation == null ? 0 : allocation.getScore());
  }
}
