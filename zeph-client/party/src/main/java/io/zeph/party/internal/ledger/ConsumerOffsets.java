package io.zeph.party.internal.ledger;

import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * Where to go on reading in each partition of the party's topic. A stored position may lag, since a
 * message that is read twice gets the same answer.
 */
public final class ConsumerOffsets {
  private final Ledger ledger;
  private final Map<Integer, Long> unsaved = new HashMap<>();

  public ConsumerOffsets(Ledger ledger) {
    this.ledger = ledger;
  }

  public Map<Integer, Long> all() {
    Map<Integer, Long> all = new TreeMap<>();
    ledger
        .query(
            "SELECT partition_number, next_offset FROM position",
            row -> Map.entry(row.getInt(1), row.getLong(2)))
        .forEach(entry -> all.put(entry.getKey(), entry.getValue()));
    all.putAll(unsaved);
    return all;
  }

  public void advance(Map<Integer, Long> nextOffsets) {
    unsaved.putAll(nextOffsets);
  }

  public void save() {
    unsaved.forEach(
        (partition, offset) ->
            ledger.update("INSERT OR REPLACE INTO position VALUES (?, ?)", partition, offset));
    unsaved.clear();
  }
}
