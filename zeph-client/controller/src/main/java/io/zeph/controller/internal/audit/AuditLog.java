package io.zeph.controller.internal.audit;

import io.zeph.controller.internal.budget.Account;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Kdf;
import io.zeph.crypto.internal.Secret;
import io.zeph.party.internal.keys.AtRestCipher;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.ledger.LedgerException;
import io.zeph.party.internal.runtime.PartyContext;
import java.nio.charset.StandardCharsets;
import java.util.List;

/**
 * One owner's chain in the ledger. Its rows are encrypted under the owner's key, and so are
 * journalled and erased like the owner's other rows. Nothing of it is held in memory.
 */
public final class AuditLog {
  /** The event of a ledger that has lost commits, and so perhaps entries. */
  public static final String RESTORED = "restored";

  private record Row(long number, Bytes sealed) {}

  private final PartyContext context;
  private final Ledger ledger;
  private final String owner;
  private final Secret key;
  private final Account account;

  public AuditLog(PartyContext context, String owner, Secret seed, Account account) {
    this.context = context;
    this.ledger = context.ledger();
    this.owner = owner;
    this.key = Kdf.derive(seed, "zeph/v1/audit-at-rest", AtRestCipher.KEY_LENGTH);
    this.account = account;
  }

  public void add(AuditEvent event) {
    addAll(List.of(event));
  }

  public void addAll(List<AuditEvent> events) {
    if (events.isEmpty()) {
      return;
    }
    AuditChain chain =
        rows("DESC LIMIT 1").stream()
            .map(last -> AuditChain.endingIn(last.number(), open(last)))
            .findAny()
            .orElse(AuditChain.EMPTY);
    for (AuditEvent event : events) {
      String line = chain.next(event, context.now());
      chain = AuditChain.endingIn(chain.length() + 1, line);
      insert(chain.length(), line);
    }
  }

  /**
   * Adds the windows that were released since the last call. A release itself writes no entry,
   * which would cost a fleet a write for each owner and window.
   */
  public void addReleases() {
    addAll(new AuditedReleases(ledger).takeNew(account));
  }

  public List<String> entries() {
    return rows("ASC").stream().map(this::open).toList();
  }

  /**
   * Goes on from the chain of an owner who has moved here, which has all of the releases that came
   * along. Entries that this ledger had for the owner follow it, word for word.
   */
  public void inherit(List<String> entries) {
    List<String> own = entries();
    ledger.update("DELETE FROM audit_entry WHERE owner = ?", owner);
    for (int i = 0; i < entries.size(); i++) {
      insert(i + 1L, entries.get(i));
    }
    addAll(
        own.stream().map(line -> new AuditEvent(AuditChain.MERGED).with("entry", line)).toList());
    new AuditedReleases(ledger).takeNew(account);
  }

  private List<Row> rows(String order) {
    return ledger.query(
        "SELECT number, sealed FROM audit_entry WHERE owner = ? ORDER BY number " + order,
        row -> new Row(row.getLong(1), Bytes.wrap(row.getBytes(2))),
        owner);
  }

  private void insert(long number, String line) {
    ledger.update(
        "INSERT INTO audit_entry VALUES (?, ?, ?)",
        owner,
        number,
        AtRestCipher.sealUnder(key, line.getBytes(StandardCharsets.UTF_8), context.random()));
  }

  private String open(Row row) {
    return AtRestCipher.openUnder(key, row.sealed().toArray())
        .map(line -> new String(line, StandardCharsets.UTF_8))
        .orElseThrow(
            () ->
                new LedgerException(
                    "entry %s of the audit trail of '%s' is damaged".formatted(row.number(), owner),
                    null));
  }
}
