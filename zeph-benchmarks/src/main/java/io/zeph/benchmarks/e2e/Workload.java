package io.zeph.benchmarks.e2e;

import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.encoding.ReadingEncoder;
import java.util.SplittableRandom;

/**
 * Generated readings, each a function of its producer and its time, so that any side can make them
 * again. One producer in a hundred is silent, so that no window closes early.
 */
record Workload(Application application, int producers, int windows) {
  static final long WINDOW_MILLIS = 10_000;
  static final long GRACE_MILLIS = 5_000;
  static final long READING_EVERY_MILLIS = 500;

  /** Live windows that run before the measured ones. */
  static final int WARM_WINDOWS = 2;

  interface Sender {
    void sendAll(long millis);
  }

  int active() {
    return producers - producers / 100;
  }

  static String id(int producer) {
    return "device-" + producer;
  }

  long[] reading(int producer, long millis) {
    SplittableRandom random = new SplittableRandom(millis * producers + producer);
    return application.schema().attributes().stream()
        .mapToLong(attribute -> random.nextLong(attribute.min(), attribute.max() + 1))
        .toArray();
  }

  /** Adds a reading to a vector in the schema's layout. */
  static void add(ReadingEncoder encoder, long[] values, long[] vector) {
    EncodedReading reading = encoder.newReading();
    for (int i = 0; i < values.length; i++) {
      reading.setEncoded(i, values[i]);
    }
    encoder.add(reading, vector);
  }

  static long nextBorder() {
    return (System.currentTimeMillis() + 2000) / WINDOW_MILLIS * WINDOW_MILLIS + WINDOW_MILLIS;
  }

  long endOf(long start) {
    return start + (WARM_WINDOWS + windows) * WINDOW_MILLIS;
  }

  /** Sends on the wall clock, and on past the last grace period: a plain job needs that. */
  void play(long start, Sender sender) throws InterruptedException {
    for (long due = start; due <= endOf(start) + GRACE_MILLIS + 1000; due += READING_EVERY_MILLIS) {
      Thread.sleep(Math.max(0, due - System.currentTimeMillis()));
      sender.sendAll(due);
    }
  }
}
