package io.zeph.server.internal.storage;

import io.zeph.crypto.internal.Node;
import io.zeph.shared.internal.message.CipherRecord;

/** The stored records, which are the index's leaves. */
public interface RecordSource {
  /** Sees records in the order of their heads, and returns false to stop. */
  interface Reader {
    boolean read(CipherRecord record);
  }

  /** Reads the records whose heads are after one border, up to and including another. */
  void read(String stream, long afterTick, long lastTick, Reader reader);

  /** Goes on from the record after the one with this head. */
  void readAfter(String stream, Node head, long lastTick, Reader reader);

  void delete(String stream, Node head);
}
