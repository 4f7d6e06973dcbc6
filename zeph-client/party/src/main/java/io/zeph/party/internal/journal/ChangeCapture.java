package io.zeph.party.internal.journal;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.ledger.LedgerOutbox;
import io.zeph.party.internal.ledger.LedgerTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Captures the rows that a transaction writes to the journalled tables, and applies captured rows
 * to another copy. Triggers do the capturing, so that no write can be left out.
 */
final class ChangeCapture {
  /**
   * What one transaction did.
   *
   * @param erased the key ids of the tenants that it erased
   * @param owned rows by their tenant's key id
   */
  record Taken(List<String> erased, List<JournalRow> common, Map<String, List<JournalRow>> owned) {}

  private record Noted(@Nullable String keyId, JournalRow row) {}

  private record RowKey(String table, @Nullable String keyId, List<JournalRow.Cell> key) {}

  private final Ledger ledger;
  private final Tenants tenants;
  private final Map<String, LedgerTable> tables;
  private final NotedRows notedRows;

  ChangeCapture(Ledger ledger, Tenants tenants) {
    this.ledger = ledger;
    this.tenants = tenants;
    this.tables = ledger.tables();
    this.notedRows = new NotedRows(ledger, tenants);
    clear();
  }

  boolean any() {
    return ledger.exists("SELECT 1 FROM noted LIMIT 1");
  }

  /** The last state of each row that was written since the last call. */
  Taken take() {
    Map<RowKey, Noted> last = new LinkedHashMap<>();
    for (Noted noted :
        ledger.query(
            "SELECT * FROM noted ORDER BY rowid",
            row ->
                new Noted(
                    row.getString(3),
                    JournalRow.read(
                        table(row.getString(1)),
                        row.getBoolean(2),
                        row,
                        notedRows.firstColumnOf(row.getString(1)))))) {
      JournalRow row = noted.row();
      last.put(new RowKey(row.table(), noted.keyId(), row.keyIn(table(row.table()))), noted);
    }
    clear();
    Set<String> erased = new TreeSet<>();
    for (Noted noted : last.values()) {
      if (noted.row().gone() && tenants.isTenantTable(noted.row().table())) {
        erased.add(Objects.requireNonNull(noted.keyId()));
      }
    }
    Taken taken = new Taken(List.copyOf(erased), new ArrayList<>(), new LinkedHashMap<>());
    for (Noted noted : last.values()) {
      String keyId = noted.keyId();
      if (keyId != null && !erased.contains(keyId)) {
        taken.owned().computeIfAbsent(keyId, unused -> new ArrayList<>(1)).add(noted.row());
      } else if (keyId == null || noted.row().table().equals(LedgerOutbox.TABLE)) {
        // The transformer must hear of an erasure even if the key is gone before the message.
        taken.common().add(noted.row());
      }
    }
    return taken;
  }

  void apply(JournalRow row) {
    LedgerTable table = table(row.table());
    // Columns that a later release has added keep their defaults.
    List<String> columns = table.columns().subList(0, row.cells().size());
    String sql =
        row.gone()
            ? "DELETE FROM %s WHERE %s"
                .formatted(
                    table.name(),
                    table.key().stream()
                        .map(i -> columns.get(i) + " = ?")
                        .collect(Collectors.joining(" AND ")))
            : "INSERT OR REPLACE INTO %s (%s) VALUES (%s)"
                .formatted(
                    table.name(),
                    String.join(", ", columns),
                    String.join(", ", Collections.nCopies(columns.size(), "?")));
    ledger.update(
        sql,
        (row.gone() ? row.keyIn(table) : row.cells())
            .stream().map(JournalRow.Cell::value).toArray());
  }

  Tenants tenants() {
    return tenants;
  }

  void clear() {
    ledger.update("DELETE FROM noted");
  }

  /** A hash of all that is journalled, which only a ledger in the same state shares. */
  Bytes digest() {
    List<Bytes> leaves = new ArrayList<>();
    for (LedgerTable table : tables.values()) {
      if (!table.name().equals(LedgerOutbox.TABLE)) {
        leaves.addAll(
            ledger.query(
                "SELECT * FROM %s t WHERE %s".formatted(table.name(), table.isJournalled("t")),
                row ->
                    Hashes.sha256(
                        "zeph/v1/ledger-row",
                        JournalRow.Batch.FORMAT.encode(
                            new JournalRow.Batch(
                                List.of(JournalRow.read(table, false, row, 1)))))));
      }
    }
    Collections.sort(leaves);
    return Hashes.merkleRoot(leaves);
  }

  private LedgerTable table(String name) {
    return Objects.requireNonNull(tables.get(name), name);
  }
}
