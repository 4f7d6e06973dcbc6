package io.zeph.server.internal.coordinator;

import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.wire.Words;
import java.util.Arrays;

/**
 * Adds up a window's ciphertexts and the parties' answers, such as window tokens. Once all are in,
 * the pads and masks cancel and leave the plain total.
 */
public final class WindowSum {
  record RunningSum(Words words) {}

  private final Round round;
  private final Table<RunningSum> table;
  private Words sum = Words.EMPTY;

  public WindowSum(Round round) {
    this.round = round;
    this.table = round.context().sums;
  }

  public void start(Words words) {
    sum = words;
    table.put(round.key(), new RunningSum(sum));
  }

  public void restore() {
    sum = table.get(round.key()).map(RunningSum::words).orElse(Words.EMPTY);
  }

  public void add(ToCoordinator.Partial partial) {
    // Holder bits have no ciphertexts, so a shard's total is shorter than an answer.
    add(Words.wrap(Arrays.copyOf(partial.sum().array(), round.plan().plan().outputWidth())));
  }

  /** Releases the window if nothing else is awaited. */
  public void add(Words words) {
    sum = sum.plus(words);
    if (round.hasAllParts()) {
      round.release(sum);
    } else {
      table.put(round.key(), new RunningSum(sum));
    }
  }

  public void delete() {
    table.delete(round.key());
  }
}
