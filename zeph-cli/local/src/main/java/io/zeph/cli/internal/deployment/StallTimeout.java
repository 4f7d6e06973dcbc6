package io.zeph.cli.internal.deployment;

import io.zeph.shared.ZephException;
import java.time.Duration;
import java.util.function.LongSupplier;

/** Lets work take as long as it needs, and gives up on work that has stopped moving. */
final class StallTimeout {
  static final Duration LIMIT = Duration.ofSeconds(90);

  private final String task;
  private final LongSupplier nanoClock;
  private long lastProgress = Long.MIN_VALUE;
  private long movedAt;

  StallTimeout(String task, LongSupplier nanoClock) {
    this.task = task;
    this.nanoClock = nanoClock;
  }

  void check(long progress) {
    long now = nanoClock.getAsLong();
    if (progress != lastProgress) {
      lastProgress = progress;
      movedAt = now;
    } else if (now - movedAt > LIMIT.toNanos()) {
      throw new ZephException(
          "gave up after "
              + LIMIT.toSeconds()
              + " s without progress while waiting for "
              + task
              + "; ZEPH_LOG=warn shows what Kafka reports");
    }
  }
}
