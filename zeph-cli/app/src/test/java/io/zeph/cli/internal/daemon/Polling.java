package io.zeph.cli.internal.daemon;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Waits for what a daemon does in the background. */
public final class Polling {
  private Polling() {}

  /** Allows for a busy machine, and ignores the threads of a broker that other tests share. */
  public static ConditionFactory await() {
    return Awaitility.await()
        .atMost(Duration.ofMinutes(3))
        .pollDelay(Duration.ZERO)
        .dontCatchUncaughtExceptions();
  }
}
