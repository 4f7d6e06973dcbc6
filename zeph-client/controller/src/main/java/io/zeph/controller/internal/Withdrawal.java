package io.zeph.controller.internal;

import io.zeph.party.internal.kafka.KafkaShell;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Makes a change that takes a stream out of open windows. A party's token has all its streams in
 * the set, or is not sent. So a change that came just after a set was fixed would cost everybody
 * the window. The transformer is therefore told first, and the change waits a moment for its
 * answer.
 */
public final class Withdrawal {

  /** A transformer that does not answer cannot put a change off for longer. */
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(5);

  private static final Duration POLL = Duration.ofMillis(20);

  private Withdrawal() {}

  /**
   * Returns once the brokers have the change.
   *
   * @param notice gives notice, and tells whether a window still counts on the stream
   */
  public static <T> T apply(
      ControllerRuntime host,
      KafkaShell shell,
      Clock clock,
      Predicate<Registry> notice,
      Function<Registry, T> change) {
    long deadline = System.nanoTime() + LONGEST_WAIT.toNanos();
    while (true) {
      boolean waits = System.nanoTime() - deadline < 0 && !Thread.currentThread().isInterrupted();
      Optional<T> result =
          host.change(
              clock.millis(),
              registry ->
                  waits && notice.test(registry)
                      ? Optional.empty()
                      : Optional.of(change.apply(registry)));
      if (result.isPresent()) {
        shell.awaitOutbox();
        return result.get();
      }
      shell.wake();
      LockSupport.parkNanos(POLL.toNanos());
    }
  }

  public static void run(
      ControllerRuntime host,
      KafkaShell shell,
      Clock clock,
      Predicate<Registry> notice,
      Consumer<Registry> change) {
    apply(
        host,
        shell,
        clock,
        notice,
        registry -> {
          change.accept(registry);
          return true;
        });
  }
}
