package io.zeph.party.internal.runtime;

import io.zeph.crypto.internal.Bytes;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Keeps the bytes of recent tokens and answers, so that a repeated question gets the same bytes.
 * They expire; each role records for good, in its own tables, which windows it has answered.
 */
public final class AnswerStore {
  /** Rows of many tokens are faster to write than a row for each. */
  private static final int TOKENS_PER_ROW = 128;

  /**
   * A sent message.
   *
   * @param sender a controller's or a trustee's id or, for a masked token, its stream
   */
  public record Answer(Bytes sender, Bytes token) {}

  record Row(List<Answer> answers) {
    static final Format<Row> FORMAT = Format.of(FormatId.LIST_OF_TOKENS, Row.class);
  }

  private final PartyContext context;
  private final long startedAt;

  public AnswerStore(PartyContext context) {
    this.context = context;
    this.startedAt = context.now();
  }

  public void store(Bytes plan, Window window, Bytes setHash, List<Answer> answers) {
    for (int from = 0; from < answers.size(); from += TOKENS_PER_ROW) {
      Row row = new Row(answers.subList(from, Math.min(answers.size(), from + TOKENS_PER_ROW)));
      context
          .ledger()
          .update(
              "INSERT INTO answer VALUES (?, ?, ?, ?, ?)",
              plan,
              window.start(),
              setHash,
              context.now(),
              Row.FORMAT.encode(row));
    }
  }

  /** The tokens for a set, by sender. */
  public Map<Bytes, Bytes> find(Bytes plan, Window window, Bytes setHash) {
    return context
        .ledger()
        .query(
            "SELECT tokens FROM answer WHERE plan = ? AND window_start = ? AND set_hash = ?",
            row -> Row.FORMAT.decode(row.getBytes(1)),
            plan,
            window.start(),
            setHash)
        .stream()
        .flatMap(row -> row.answers().stream())
        .collect(Collectors.toMap(Answer::sender, Answer::token));
  }

  public boolean holds(Bytes plan, Window window) {
    String sql = "SELECT 1 FROM answer WHERE plan = ? AND window_start = ? LIMIT 1";
    return context.ledger().exists(sql, plan, window.start());
  }

  public void forget(Bytes plan) {
    context.ledger().update("DELETE FROM answer WHERE plan = ?", plan);
  }

  /** Downtime does not count, since a token from before a crash may never have been sent. */
  public void expire() {
    long before = context.now() - context.settings().tokenRetention().toMillis();
    Ledger ledger = context.ledger();
    if (startedAt < before
        && ledger.exists("SELECT 1 FROM answer WHERE issued_at < ? LIMIT 1", before)) {
      ledger.update("DELETE FROM answer WHERE issued_at < ?", before);
    }
  }
}
