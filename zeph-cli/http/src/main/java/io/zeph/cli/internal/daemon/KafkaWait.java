package io.zeph.cli.internal.daemon;

import io.zeph.cli.internal.http.ApiException;
import io.zeph.cli.internal.http.ApiServer;
import io.zeph.cli.internal.http.ErrorCode;
import io.zeph.cli.internal.http.HttpSettings;
import io.zeph.cli.internal.http.StatusRoutes;
import io.zeph.shared.UnavailableException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.kafka.KafkaFailures;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets a daemon that starts before its brokers, topics, database or key store, or on a busy
 * machine, wait for them. Meanwhile it answers on its port that it is live, and why it is not
 * ready.
 */
public final class KafkaWait implements AutoCloseable {
  private static final Duration PAUSE = Duration.ofSeconds(1);

  private final Daemon daemon;
  private final HttpSettings http;
  private final String openApi;
  private volatile String obstacle = "";
  private volatile ErrorCode code = ErrorCode.UNAVAILABLE;
  private @Nullable ApiServer status;

  public KafkaWait(Daemon daemon, HttpSettings http, String openApi) {
    this.daemon = daemon;
    this.http = http;
    this.openApi = openApi;
  }

  /** Repeats a step until it succeeds, or fails for a reason that waiting cannot mend. */
  public <T> T until(Supplier<T> step) {
    while (true) {
      try {
        return step.get();
      } catch (UnavailableException e) {
        code = ErrorCode.of(e.reason());
        announce("waiting: " + e.getMessage());
      } catch (ZephException e) {
        if (!KafkaFailures.isPassing(e)) {
          throw e;
        }
        code = ErrorCode.UNAVAILABLE;
        announce("waiting for Kafka: " + e.getMessage());
      }
      try {
        Thread.sleep(PAUSE.toMillis());
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new ZephException("interrupted while " + obstacle, e);
      }
    }
  }

  /** Frees the port for the daemon's own API. */
  @Override
  public void close() {
    if (status != null) {
      status.close();
    }
  }

  private void announce(String reason) {
    obstacle = reason;
    daemon.health().report(Optional.of(reason), Optional.empty());
    if (status == null) {
      status =
          daemon.open(
              () ->
                  ApiServer.start(
                      http,
                      StatusRoutes.withCodes(
                          () -> Optional.of(new ApiException(code, obstacle)),
                          Optional::empty,
                          daemon.meters(),
                          openApi),
                      daemon.meters()));
    }
  }
}
