package io.zeph.server.internal.shard;

import io.zeph.crypto.internal.Node;
import io.zeph.shared.internal.message.Link;
import io.zeph.shared.internal.message.Mark;
import io.zeph.shared.internal.wire.Words;
import java.util.List;
import java.util.Locale;

/**
 * How far one stream's chain has been followed through one window.
 *
 * @param marks the window's first border, the skip borders so far, and the border reached
 * @param sum the ciphertexts up to the last mark, through the plan's output map
 * @param holeBefore the position of the border that the chain does not reach
 * @param reread the records that were read to no end, since they lay beyond the last mark
 */
record Tally(
    State state,
    int epoch,
    long chain,
    List<Mark> marks,
    List<Link> links,
    Words sum,
    long holeBefore,
    int reread) {
  static final Tally EMPTY =
      new Tally(State.GROWING, 0, 0, List.of(), List.of(), Words.EMPTY, 0, 0);

  enum State {
    GROWING,
    /** A later record is there and an earlier one is not, so any arrival may mend the chain. */
    HOLE,
    COMPLETE,
    FORKED,
    NO_READINGS,
    /** The device lacks a column, or the chain is beyond a limit. */
    UNUSABLE;

    boolean isFinal() {
      return this != GROWING && this != HOLE;
    }

    String code() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  Tally with(State next) {
    return new Tally(next, epoch, chain, marks, links, sum, holeBefore, reread);
  }

  /** Whether a node lies in the part of the window that has been added up. */
  boolean hasPassed(Node node) {
    return !marks.isEmpty() && node.position() <= marks.get(marks.size() - 1).node().position();
  }
}
