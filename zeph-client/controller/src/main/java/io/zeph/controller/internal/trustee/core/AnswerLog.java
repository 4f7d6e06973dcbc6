package io.zeph.controller.internal.trustee.core;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.party.internal.journal.Recovery;
import io.zeph.party.internal.keys.PartyKeyStore;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.party.internal.runtime.TimeBounds;
import io.zeph.shared.internal.plan.Window;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A trustee's keys, and which windows it has answered with them. Both are in one ledger, so that
 * whoever loses the record loses the keys too, and cannot answer a second set.
 */
public final class AnswerLog {
  private static final String KEY_ID = "trustee key id";
  private static final String WRAPPED_SEED = "trustee wrapped seed";
  private static final String RESTORED_AT = "restored at";

  private final Ledger ledger;
  private final PrivateKeys keys;
  private final long restoredAt;
  private @Nullable String suspension;

  public AnswerLog(PartyContext context, Recovery recovery) {
    ledger = context.ledger();
    keys = keysOf(context);
    context
        .settings()
        .keyStore()
        .rewrap(keys.publicKeys().id().hex(), wrappedSeed(ledger), keys.seed())
        .ifPresent(anew -> ledger.putSetting(WRAPPED_SEED, Bytes.of(anew).hex()));
    long known = ledger.setting(RESTORED_AT).map(Long::parseLong).orElse(Long.MIN_VALUE);
    String loss = recovery.loss();
    restoredAt = loss == null ? known : Math.max(known, context.now());
    if (loss != null) {
      ledger.putSetting(RESTORED_AT, Long.toString(restoredAt));
      ledger.putSetting(Recovery.SUSPENSION, loss);
    }
    suspension = ledger.setting(Recovery.SUSPENSION).orElse(null);
  }

  /** It makes them if the ledger has none. */
  public static PrivateKeys keysOf(PartyContext context) {
    return context
        .ledger()
        .setting(KEY_ID)
        .map(id -> unwrap(id, context))
        .orElseGet(() -> generate(context));
  }

  /** Why the trustee is suspended, if it is. */
  public Optional<String> suspension() {
    return Optional.ofNullable(suspension);
  }

  public void confirm() {
    ledger.removeSetting(Recovery.SUSPENSION);
    suspension = null;
  }

  public PrivateKeys keys() {
    return keys;
  }

  /** Whether an answer for a window may be missing here. A suspended trustee is sure of none. */
  public boolean mayHaveForgotten(Window window) {
    return suspension != null || TimeBounds.mayHaveForgotten(restoredAt, window);
  }

  /**
   * The record outlives the plan. Otherwise the service could retire the plan, and send it again.
   */
  public boolean hasAnswered(Bytes plan, Window window) {
    return runBefore(plan, window.end()).filter(run -> run.end() > window.start()).isPresent();
  }

  /** Windows that follow each other share a row, in whatever order they come. */
  public void record(Bytes plan, Window window) {
    long from =
        runBefore(plan, window.start())
            .filter(run -> run.end() == window.start())
            .orElse(window)
            .start();
    Optional<Window> next =
        runBefore(plan, window.end() + 1).filter(run -> run.start() == window.end());
    next.ifPresent(
        run ->
            ledger.update(
                "DELETE FROM answered WHERE plan = ? AND from_millis = ?", plan, run.start()));
    ledger.update(
        "INSERT OR REPLACE INTO answered VALUES (?, ?, ?)", plan, from, next.orElse(window).end());
  }

  private Optional<Window> runBefore(Bytes plan, long millis) {
    return ledger
        .query(
            """
            SELECT from_millis, until_millis FROM answered WHERE plan = ? AND from_millis < ?
              ORDER BY from_millis DESC LIMIT 1\
            """,
            row -> new Window(row.getLong(1), row.getLong(2)),
            plan,
            millis)
        .stream()
        .findFirst();
  }

  private static PrivateKeys generate(PartyContext context) {
    PrivateKeys keys = PrivateKeys.generate(context.random());
    String id = keys.publicKeys().id().hex();
    byte[] wrapped = context.settings().keyStore().wrap(id, keys.seed().expose());
    context.ledger().putSetting(KEY_ID, id);
    context.ledger().putSetting(WRAPPED_SEED, Bytes.of(wrapped).hex());
    return keys;
  }

  private static PrivateKeys unwrap(String id, PartyContext context) {
    return PartyKeyStore.keysFrom(
        context.settings().keyStore().unwrap(id, wrappedSeed(context.ledger())),
        id,
        "this trustee");
  }

  private static byte[] wrappedSeed(Ledger ledger) {
    return Bytes.fromHex(ledger.setting(WRAPPED_SEED).orElse("")).toArray();
  }
}
