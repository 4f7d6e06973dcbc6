package io.zeph.cli.internal.produce;

import io.zeph.cli.internal.input.InputReport;
import io.zeph.cli.internal.input.ReadingFeed;
import io.zeph.cli.internal.input.table.InvalidRowException;
import io.zeph.cli.internal.terminal.Progress;
import io.zeph.producer.Outcome;
import io.zeph.producer.Reading;
import io.zeph.producer.ZephProducer;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.encoding.EncodedReading;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;

/** Hands a feed's readings to a producer, and counts them. */
final class Upload implements ReadingFeed.Visitor {
  private final ZephProducer producer;
  private final Reading reusable;
  private final boolean eventTime;
  private final Progress progress;
  private long accepted;
  private long clampedValues;
  private long withoutValue;

  Upload(ZephProducer producer, boolean eventTime, Progress progress) {
    this.producer = producer;
    this.reusable = producer.newReading();
    this.eventTime = eventTime;
    this.progress = progress;
  }

  @Override
  public void visit(long timeMillis, EncodedReading reading, int clamped) {
    for (int i = 0; i < reading.size(); i++) {
      if (reading.isPresent(i)) {
        reusable.setEncoded(i, reading.value(i));
      } else {
        reusable.clear(i);
      }
    }
    Outcome outcome = eventTime ? producer.add(timeMillis, reusable) : producer.add(reusable);
    if (outcome == Outcome.OUTBOX_FULL) {
      throw new ZephException(outcome.description() + cause());
    }
    if (!outcome.isAccepted()) {
      throw InvalidRowException.of(outcome.description());
    }
    clampedValues += clamped;
    withoutValue += IntStream.range(0, reading.size()).anyMatch(reading::isPresent) ? 0 : 1;
    progress.update(++accepted, 0);
  }

  /** Waits for as long as the outbox shrinks within each period of {@code timeout}. */
  void awaitDelivery(Duration timeout) throws InterruptedException {
    CompletableFuture<Void> delivery = producer.flush();
    for (long backlog = producer.backlogBytes(); ; backlog = producer.backlogBytes()) {
      try {
        delivery.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
        return;
      } catch (ExecutionException | TimeoutException e) {
        if (delivery.isDone() || producer.backlogBytes() >= backlog) {
          throw new ZephException(
              "records stay in the outbox, and the next run with this --state-dir sends them"
                  + cause(),
              e);
        }
      }
    }
  }

  long withoutValue() {
    return withoutValue;
  }

  long accepted() {
    return accepted;
  }

  /** Every row of the input is among the readings sent, or under one of the reasons. */
  String summary(InputReport input) {
    return "readings sent: "
        + accepted
        + ", values clamped: "
        + clampedValues
        + ", rows skipped: "
        + input.invalid()
        + (input.duplicates() == 0 ? "" : ", duplicates dropped: " + input.duplicates())
        + (input.otherFields() == 0 ? "" : ", rows of other fields: " + input.otherFields())
        + (input.notes() == 0 ? "" : ", lines of text ignored: " + input.notes());
  }

  private String cause() {
    return producer.failure().map(failure -> ": " + failure.getMessage()).orElse("");
  }
}
