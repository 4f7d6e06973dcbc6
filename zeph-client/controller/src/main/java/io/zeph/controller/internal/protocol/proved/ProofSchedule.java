package io.zeph.controller.internal.protocol.proved;

import io.zeph.crypto.internal.proof.Program;

/**
 * Says when each proof is sent. Proving takes a time that depends on the readings, so the server
 * must not see it end. The times here follow only from the predicted costs and from earlier times.
 */
final class ProofSchedule {
  /** What a proof may take beyond its predicted cost: at the least, and as a factor. */
  private static final long MARGIN_MILLIS = 250;

  private static final int MARGIN_FACTOR = 4;

  /** When a proof is sent, and how much later if it is not ready by then. */
  record Slot(long at, long delay) {
    /** Each miss doubles the wait, so a slow machine shows only the order of magnitude. */
    Slot afterMiss() {
      return new Slot(at + delay, 2 * delay);
    }
  }

  private final int threads;
  private long last;

  ProofSchedule(int threads) {
    this.threads = threads;
  }

  Slot next(Program.Costs costs, long now) {
    double cost = costs.proveMillis() + costs.verifyMillis();
    long margin = MARGIN_MILLIS + (long) (MARGIN_FACTOR * cost);
    last = Math.max(now + margin, last + (long) Math.ceil(MARGIN_FACTOR * cost / threads));
    return new Slot(last, margin);
  }

  /** Forgets the queue, once it is empty. A clock that was set back then delays nothing. */
  void reset() {
    last = 0;
  }
}
