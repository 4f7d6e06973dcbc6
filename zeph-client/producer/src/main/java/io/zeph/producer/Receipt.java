package io.zeph.producer;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The answer to an accepted reading. */
public final class Receipt {
  private final List<String> clamped;
  private final CompletableFuture<Void> delivery;

  Receipt(List<String> clamped, CompletableFuture<Void> delivery) {
    this.clamped = List.copyOf(clamped);
    this.delivery = delivery;
  }

  /** The attributes whose values were out of range, and count as their nearer bound. */
  public List<String> clamped() {
    return clamped;
  }

  /**
   * Completes when the record that holds the reading has arrived, which is after its tick closes or
   * is flushed. It fails only if the producer closes first; the record then stays in the outbox.
   * Callbacks run on a thread of the producer, and must not block.
   */
  public CompletableFuture<Void> delivered() {
    return delivery.copy();
  }
}
