package io.zeph.crypto.internal.stream;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.engine.Backend;
import io.zeph.crypto.internal.engine.Engine;
import io.zeph.crypto.internal.engine.PadId;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What a controller needs of one stream and epoch, in about 500 bytes of heap and, unless its
 * tokens are wide, nothing native. It gives the results of {@link StreamAuth}, {@link CountMac} and
 * {@link StreamCipher}, and derives each key when it is first used. Not thread-safe.
 */
public final class StreamKeys {

  /** An inner node spans at least 2^this windows, so few windows walk down from the root. */
  private static final int WINDOW_BITS = 3;

  /** With more, all are dropped, which is how those of ended queries go. */
  private static final int MAX_COLUMN_SETS = 8;

  /** From so many values on, a cipher that keeps its last pad saves microseconds in each window. */
  private static final int WIDE = 256;

  /** Each count has a multiplier of 16 bytes. More than these are derived again for each window. */
  private static final int MOST_COUNTS_KEPT = 8;

  /** The keys of one set of columns, in a list. */
  private abstract static class Opener {
    ColumnSet columns;
    @Nullable Opener older;

    Opener(ColumnSet columns) {
      this.columns = columns;
    }

    abstract void addToken(Backend backend, Node open, Node close, long[] accumulator);
  }

  /**
   * The root and one inner node of each column's key tree, as {@link Backend#addToken} takes them.
   */
  private static final class Narrow extends Opener {
    private final byte[] trees;
    private final int height;
    private long leaf = -1;

    Narrow(ColumnSet columns, byte[] roots, long windowTicks) {
      super(columns);
      trees = Arrays.copyOf(roots, 2 * roots.length);
      Arrays.fill(roots, (byte) 0);
      height =
          Math.min(
              Node.TICK_BITS, Long.SIZE - Long.numberOfLeadingZeros(windowTicks) + WINDOW_BITS);
    }

    @Override
    void addToken(Backend backend, Node open, Node close, long[] accumulator) {
      PadId closing = columns.closing(close);
      backend.addToken(
          trees, height, leaf, columns.widths(), ColumnSet.opening(open), closing, accumulator);
      leaf = closing.leaf();
    }
  }

  private static final class Wide extends Opener {
    private final StreamCipher cipher;

    Wide(ColumnSet columns, StreamCipher cipher) {
      super(columns);
      this.cipher = cipher;
    }

    @Override
    void addToken(Backend backend, Node open, Node close, long[] accumulator) {
      cipher.addToken(open, close, accumulator);
    }
  }

  private final Backend backend;
  private final Secret master;
  private final String streamId;
  private final int epoch;
  private @Nullable SealChecker seals;

  // One of the two, depending on the number of counts.
  private @Nullable CountMac countMac;
  private byte @Nullable [] countKeys;

  private @Nullable Opener newest;

  public StreamKeys(Secret master, String streamId, int epoch) {
    this(Engine.current(), master, streamId, epoch);
  }

  public StreamKeys(Engine engine, Secret master, String streamId, int epoch) {
    this.backend = engine.backend();
    this.master = master;
    this.streamId = streamId;
    this.epoch = epoch;
  }

  public int epoch() {
    return epoch;
  }

  /** The keys that are seldom needed, derived anew. */
  public StreamAuth auth() {
    return StreamAuth.create(master, streamId, epoch);
  }

  public boolean verifySeal(long chain, Node border, long live, Bytes seal) {
    if (seals == null) {
      seals = auth().sealChecker();
    }
    return seals.verify(chain, border, live, seal);
  }

  public boolean verifyLink(long chain, long newPrefix, Node resumedFrom, Bytes link) {
    return auth().verifyLink(chain, newPrefix, resumedFrom, link);
  }

  /** As {@link CountMac#verify}, for records with so many counts. */
  public boolean verifyCounts(
      int counts, Node first, Node last, long[] low, long[] high, Bytes mac) {
    if (counts <= MOST_COUNTS_KEPT) {
      if (countMac == null || countMac.counts() != counts) {
        countMac = new CountMac(auth(), counts);
      }
      return countMac.verify(first, last, low, high, mac);
    }
    if (countKeys == null) {
      countKeys = CountMac.keys(auth());
    }
    try (CountMac check = new CountMac(countKeys, counts)) {
      return check.verify(first, last, low, high, mac);
    }
  }

  /** As {@link StreamCipher#addToken}, for some of the stream's columns. */
  public void addToken(ColumnSet columns, Node open, Node close, long[] accumulator) {
    ColumnSet.requireBorders(open, close);
    columns.requireWidth(accumulator);
    openerOf(columns, close.tick() - open.tick()).addToken(backend, open, close, accumulator);
  }

  @SuppressWarnings("ReferenceEquality") // Only a shortcut.
  private Opener openerOf(ColumnSet columns, long windowTicks) {
    int count = 0;
    for (Opener known = newest; known != null; known = known.older) {
      if (known.columns == columns) {
        return known;
      }
      if (known.columns.equals(columns)) {
        // The caller's own instance is the quickest to compare next time.
        known.columns = columns;
        return known;
      }
      count++;
    }
    Opener opener =
        columns.width() < WIDE
            ? new Narrow(columns, columns.roots(master, streamId), windowTicks)
            : new Wide(columns, StreamCipher.create(backend, master, streamId, columns));
    opener.older = count < MAX_COLUMN_SETS ? newest : null;
    newest = opener;
    return opener;
  }
}
