package io.zeph.party.internal.journal;

import io.zeph.crypto.internal.Bytes;
import java.util.List;

/**
 * Where ledgers write their journals: a topic, which the dishonest server may cut, reorder or fill
 * with anything. Calls block, and throw if the brokers do not answer.
 */
public interface JournalLog {
  /** Takes the records that a log hands out. */
  interface Reader {
    void accept(long offset, byte[] record);
  }

  /** Stores records in order, and returns the offset of the last. */
  long append(String ledger, List<Bytes> records);

  /** The offset that the next record would get. Ledgers may share their offsets. */
  long end(String ledger);

  /** Hands out what is left of a ledger's records from one offset until before another. */
  void read(String ledger, long from, long until, Reader reader);
}
