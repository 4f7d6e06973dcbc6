package io.zeph.crypto.internal.report;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.engine.NativeHandle;
import java.util.BitSet;
import java.util.List;

/** The light server's share of every device's key, derived from one secret. Thread-safe. */
public final class LightKeys {
  public static final int ID_LENGTH = 16;

  private final byte[] secret;

  private LightKeys(byte[] secret) {
    this.secret = secret;
  }

  /** Derives the keys from 32 bytes. */
  public static LightKeys of(Secret secret) {
    ReportCalls.requireLoaded();
    return new LightKeys(ReportCalls.expose(secret));
  }

  /**
   * The heavy server's share of a device's key. An id must never serve two keys: their offsets
   * reveal their difference, so whoever knows one key learns the other.
   */
  public Bytes offset(Bytes id, DeviceKey key) {
    if (id.length() != ID_LENGTH) {
      throw new IllegalArgumentException("an id must have " + ID_LENGTH + " bytes");
    }
    return Bytes.wrap(ReportCalls.offset(secret, id.toArray(), key.secret()));
  }

  /** Sums the shares of a list of ids, which the caller has checked to be distinct. */
  public Roster roster(byte[] joinedIds) {
    if (joinedIds.length % ID_LENGTH != 0) {
      throw new IllegalArgumentException("the roster's last id is cut short");
    }
    return new Roster(ReportCalls.rosterNew(secret, joinedIds), joinedIds.length / ID_LENGTH);
  }

  /** A list of devices, for which an answer costs only as much as its dropouts. */
  public static final class Roster extends NativeHandle implements AutoCloseable {
    private final int size;

    private Roster(long address, int size) {
      super(address, ReportCalls::rosterFree);
      this.size = size;
    }

    public int size() {
      return size;
    }

    /**
     * For each row of labels, the point that opens its total plus the row's noise. Two answers for
     * one round and label reveal the difference between their sets.
     *
     * @throws IllegalArgumentException if a dropout's position is past the end of this roster
     */
    public synchronized List<Bytes> answer(
        Bytes round, List<List<Bytes>> rows, BitSet dropouts, long[] noise) {
      byte[][] labels = ReportCalls.arrays(rows.stream().flatMap(List::stream).toList());
      int[] rowSizes = rows.stream().mapToInt(List::size).toArray();
      byte[] answers =
          ReportCalls.rosterAnswer(
              address(), round.toArray(), labels, rowSizes, dropouts.toLongArray(), noise);
      return ReportCalls.split(answers, rows.size());
    }
  }
}
