package io.zeph.benchmarks.e2e;

import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.encoding.ReadingEncoder;
import io.zeph.shared.internal.schema.Attribute;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Generated readings, each a function of its producer and its time, so that any side can make them
 * again.
 *
 * @param owners each has an equal share of the producers
 * @param parties those that act for the owners
 * @param silent the producers that send nothing, so that no window closes early
 * @param live whether readings are sent on the clock, or else all at once as a backlog
 */
record Workload(
    Application application,
    int producers,
    int owners,
    int parties,
    int silent,
    int windows,
    boolean live) {
  static final long WINDOW_MILLIS = 10_000;
  static final long GRACE_MILLIS = 5_000;
  static final long READING_EVERY_MILLIS = 500;

  /** The first live windows are checked, but not measured. */
  static final int UNMEASURED_WINDOWS = 1;

  private static final int WARM_UP_WINDOWS = 5;
  private static final int HOSTS = 4;

  /** As in section 6.4 of the paper, and with one producer in a hundred silent. */
  static Workload live(Application application, int producers, int measuredWindows) {
    return new Workload(
        application,
        producers,
        producers,
        producers,
        producers / 100,
        UNMEASURED_WINDOWS + measuredWindows,
        true);
  }

  static Workload backlog(Application application, int producers, int owners, int windows) {
    return new Workload(application, producers, owners, owners, 0, windows, false);
  }

  /** A backlog from the same producers, which lets the compiler do its work. */
  Workload warmUp() {
    return new Workload(application, producers, owners, parties, silent, WARM_UP_WINDOWS, false);
  }

  /** The same owners, with a few hosts that each act for many. */
  Workload hosted() {
    return new Workload(application, producers, owners, HOSTS, silent, windows, live);
  }

  String name() {
    return application.name() + "-" + (parties == owners ? producers : "hosted");
  }

  int active() {
    return producers - silent;
  }

  int contributors() {
    return Math.min(owners, active());
  }

  String stream(int producer) {
    return application.name() + "-device-" + producer;
  }

  String owner(int producer) {
    return "owner-" + producer % owners;
  }

  long recordsPerWindow() {
    return active() * WINDOW_MILLIS / application.schema().tickMillis();
  }

  /** A stream that is {@code reported} has a row of its own in each window of its queries. */
  long rows(int reported) {
    return application.queries().stream()
        .mapToLong(query -> (long) windows * (Application.isPerStream(query) ? reported : 1))
        .sum();
  }

  long[] reading(int producer, long millis) {
    SplittableRandom random = new SplittableRandom(millis * producers + producer);
    List<Attribute> attributes = application.schema().attributes();
    long[] values = new long[attributes.size()];
    Arrays.setAll(
        values, i -> random.nextLong(attributes.get(i).min(), attributes.get(i).max() + 1));
    return values;
  }

  /** Adds a reading to a vector in the schema's layout. */
  static void add(ReadingEncoder encoder, long[] values, long[] vector) {
    EncodedReading reading = encoder.newReading();
    for (int i = 0; i < values.length; i++) {
      reading.setEncoded(i, values[i]);
    }
    encoder.add(reading, vector);
  }
}
