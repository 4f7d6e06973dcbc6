package io.zeph.party.internal.runtime;

import io.zeph.crypto.internal.Bytes;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Chunks;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Keeps the bytes of recent tokens and answers, so that a repeated question gets the same bytes.
 * They expire with their plan's late period; each role records for good, in its own tables, which
 * windows it has answered.
 */
public final class AnswerStore {
  /** Rows of many tokens are faster to write than a row for each. */
  private static final int TOKENS_PER_ROW = 128;

  /** After an outage days of answers expire at once, which must not hold up new ones. */
  private static final int ROWS_PER_EXPIRY = 10_000;

  /**
   * A sent message.
   *
   * @param sender a party's or a trustee's id. For a masked token of 0.1.0 it is the stream.
   */
  public record Answer(Bytes sender, Bytes token) {}

  record Row(List<Answer> answers) {
    static final Format<Row> FORMAT = Format.of(FormatId.LIST_OF_TOKENS, Row.class);
  }

  private final PartyContext context;
  private long storedSinceExpiry;

  public AnswerStore(PartyContext context) {
    this.context = context;
  }

  /** Takes the plan's id and its late period. */
  public void store(
      Bytes plan, long lateMillis, Window window, Bytes setHash, List<Answer> answers) {
    long kept = Math.max(0, Math.min(lateMillis, TimeBounds.END_OF_TIME));
    long expiresAt = context.now() + kept + TimeBounds.IN_FLIGHT_MILLIS;
    for (List<Answer> some : Chunks.of(answers, TOKENS_PER_ROW)) {
      Row row = new Row(some);
      context
          .ledger()
          .update(
              "INSERT INTO answer VALUES (?, ?, ?, ?, ?, ?)",
              plan,
              window.start(),
              setHash,
              context.now(),
              Row.FORMAT.encode(row),
              expiresAt);
      storedSinceExpiry++;
    }
  }

  /** The tokens for a set, by sender. */
  public Map<Bytes, Bytes> find(Bytes plan, Window window, Bytes setHash) {
    return select("plan = ? AND window_start = ? AND set_hash = ?", plan, window.start(), setHash);
  }

  /** The tokens for whichever set each sender has answered. */
  public Map<Bytes, Bytes> find(Bytes plan, Window window) {
    return select("plan = ? AND window_start = ?", plan, window.start());
  }

  /** All of a window's tokens, of which a sender may have many. */
  public List<Bytes> all(Bytes plan, Window window) {
    return read("plan = ? AND window_start = ?", plan, window.start()).map(Answer::token).toList();
  }

  /** Drops one sender's tokens from the rows that they share with others. */
  public void forget(Bytes plan, Bytes sender) {
    Ledger ledger = context.ledger();
    for (long id :
        ledger.query(
            "SELECT rowid FROM answer WHERE plan = ? AND instr(tokens, ?) > 0",
            row -> row.getLong(1),
            plan,
            sender)) {
      List<Answer> others =
          read("rowid = ?", id).filter(each -> !each.sender().equals(sender)).toList();
      if (others.isEmpty()) {
        ledger.update("DELETE FROM answer WHERE rowid = ?", id);
      } else {
        ledger.update(
            "UPDATE answer SET tokens = ? WHERE rowid = ?", Row.FORMAT.encode(new Row(others)), id);
      }
    }
  }

  public void forget(Bytes plan) {
    context.ledger().update("DELETE FROM answer WHERE plan = ?", plan);
  }

  /** Drops what is past its plan's late period, or past the party's own limit. */
  public void expire() {
    if (context.mayExpire()) {
      deleteSome("expires_at < ?", context.now());
      deleteSome("issued_at < ?", context.now() - context.settings().tokenRetention().toMillis());
      storedSinceExpiry = 0;
    }
  }

  private void deleteSome(String condition, long time) {
    String rows = "SELECT rowid FROM answer WHERE " + condition + " LIMIT ?";
    if (context.ledger().exists(rows, time, 1)) {
      context
          .ledger()
          .update(
              "DELETE FROM answer WHERE rowid IN (" + rows + ")",
              time,
              ROWS_PER_EXPIRY + storedSinceExpiry);
    }
  }

  private Map<Bytes, Bytes> select(String condition, Object... arguments) {
    return read(condition, arguments)
        .collect(Collectors.toMap(Answer::sender, Answer::token, (first, second) -> first));
  }

  private Stream<Answer> read(String condition, Object... arguments) {
    return context
        .ledger()
        .query(
            "SELECT tokens FROM answer WHERE " + condition + " ORDER BY rowid",
            row -> Row.FORMAT.decode(row.getBytes(1)),
            arguments)
        .stream()
        .flatMap(row -> row.answers().stream());
  }
}
