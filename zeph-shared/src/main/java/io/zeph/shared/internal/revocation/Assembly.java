package io.zeph.shared.internal.revocation;

import io.zeph.crypto.internal.Bytes;
import java.io.ByteArrayOutputStream;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** Joins the parts of revocation lists, in any order and in bounded memory. Not thread-safe. */
public final class Assembly {
  /** Room for the longest list, beside others. */
  private static final int MAX_PARTS = 128;

  private final Map<Bytes, SortedMap<Integer, Bytes>> unfinished =
      new LinkedHashMap<>(16, 0.75f, true);
  private int held;

  /** Returns the list in DER, still unchecked, if this was its last part. */
  public Optional<Bytes> add(Notice.Part part) {
    Bytes whole = part.whole();
    SortedMap<Integer, Bytes> pieces = unfinished.computeIfAbsent(whole, unused -> new TreeMap<>());
    if (pieces.put(part.number(), part.content()) == null) {
      held++;
    }
    if (pieces.size() == part.hashes().size()) {
      unfinished.remove(whole);
      held -= pieces.size();
      ByteArrayOutputStream der = new ByteArrayOutputStream();
      pieces.values().forEach(piece -> der.writeBytes(piece.toArray()));
      return Optional.of(Bytes.wrap(der.toByteArray()));
    }
    for (Iterator<SortedMap<Integer, Bytes>> idlest = unfinished.values().iterator();
        held > MAX_PARTS; ) {
      held -= idlest.next().size();
      idlest.remove();
    }
    return Optional.empty();
  }
}
