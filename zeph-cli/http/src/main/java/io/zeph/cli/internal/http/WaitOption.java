package io.zeph.cli.internal.http;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import java.time.Duration;
import org.apache.kafka.common.utils.Utils;
import picocli.CommandLine.Option;

/** The {@code --wait} option, for scripts that have just started what they call. */
public final class WaitOption {
  private static final Duration PAUSE = Duration.ofMillis(250);

  @Option(names = "--wait", paramLabel = "SECONDS", description = "Keep trying for this long.")
  int seconds;

  /** Repeats a step until it succeeds or time is up. Bad input is never repeated. */
  public void retry(Runnable step) {
    long deadline = System.nanoTime() + Duration.ofSeconds(seconds).toNanos();
    while (true) {
      try {
        step.run();
        return;
      } catch (ZephException e) {
        if (e instanceof InvalidInputException || System.nanoTime() - deadline >= 0) {
          throw e;
        }
        Utils.sleep(PAUSE.toMillis());
      }
    }
  }
}
