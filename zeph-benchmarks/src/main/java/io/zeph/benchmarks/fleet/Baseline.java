package io.zeph.benchmarks.fleet;

import io.zeph.benchmarks.e2e.PlainJob;
import io.zeph.benchmarks.trustees.Homes;
import io.zeph.benchmarks.trustees.Report;
import io.zeph.cli.internal.deployment.TopicReader;
import java.io.IOException;
import java.util.List;
import org.apache.kafka.clients.producer.KafkaProducer;

/** The fleet's rows from plain events, by a job in a process like the transformer's. */
final class Baseline {

  /** The job's compiler needs at least so many events. */
  private static final int WARM_UP_EVENTS = 400_000;

  private static final int MOST_WARM_UP_WINDOWS = 4;

  private Baseline() {}

  /** Returns the mean seconds of processor time for a window. */
  static double secondsPerWindow(Launcher launcher, int owners, int windows)
      throws IOException, InterruptedException {
    int warmUp = Math.max(1, Math.min(MOST_WARM_UP_WINDOWS, WARM_UP_EVENTS / owners));
    // Kafka takes no timestamp from the future.
    long start =
        (System.currentTimeMillis() / Meters.WINDOW_MILLIS - warmUp - windows - 2)
            * Meters.WINDOW_MILLIS;
    double sum = 0;
    PlainJob.createTopics(launcher.kafka());
    try (HostProcess job = launcher.start("server", PlainRole.NAME);
        KafkaProducer<String, long[]> producer = PlainJob.producer(launcher.kafka());
        TopicReader rows = TopicReader.fromStart(launcher.kafka(), PlainJob.OUTPUT)) {
      job.run("clock", 0, Long.MAX_VALUE);
      job.run("start", owners);
      for (int window = 0; window < warmUp + windows; window++, start += Meters.WINDOW_MILLIS) {
        ProcessorTime before = job.processorTime();
        send(producer, start, owners);
        Patience.await("the plain job", (window + 1L) * owners, () -> job.ask("added"));
        // Only a later window's events close a window.
        if (window > 0) {
          Meters.checkRow(rows, PlainRole.NAME, start - Meters.WINDOW_MILLIS, 0, owners);
        }
        ProcessorTime.awaitQuiet(List.of(job));
        ProcessorTime cost = job.processorTime().minus(before);
        Report.note(
            "  %s: %.2f s of processor time (and %.2f s compiling)",
            window < warmUp ? "warm-up" : "plain", cost.work(), cost.compiler());
        sum += window < warmUp ? 0 : cost.work();
      }
      send(producer, start, 1);
      Meters.checkRow(rows, PlainRole.NAME, start - Meters.WINDOW_MILLIS, 0, owners);
    }
    return sum / windows;
  }

  private static void send(KafkaProducer<String, long[]> producer, long start, int homes) {
    for (int home = 0; home < homes; home++) {
      PlainJob.send(
          producer,
          start + Meters.WINDOW_MILLIS - 1,
          Meters.nameOf(home),
          new long[] {Homes.watts(home, start)});
    }
    producer.flush();
  }
}
