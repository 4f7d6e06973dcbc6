package io.zeph.tests.simulation;

import java.util.function.Supplier;

/** What must hold under every seed. */
enum Invariant {
  /** A released row equals the plaintext total over exactly its contributors. */
  ROW_EQUALS_ORACLE,
  /** No token is below a floor, finer than a policy's window, unmasked or against the policy. */
  FLOOR_HOLDS,
  BUDGET_HOLDS,
  /** A stream's time is released exactly once or charged to a budget, and has one set. */
  RELEASED_ONCE,
  /** A token opens readings of one line of a producer, never two branches spliced. */
  TOKEN_OPENS_ONE_CHAIN,
  PAD_USED_ONCE,

  /**
   * A party's token covers exactly its streams in the set, and a trustee's answer each seat once.
   */
  ANSWER_COVERS_ITS_SEATS,

  /** An owner counts only under a valid delegation, and only its own party answers for it. */
  DELEGATION_HOLDS,

  /**
   * Differences and snapshots give the roster that a plan binds. Only its filled seats are
   * answered.
   */
  PLAN_BINDS_ITS_ROSTER,
  /** A trustee answers one set for a window, and only ever with the same noise. */
  TRUSTEE_ANSWERS_ONCE,
  /** Any one trustee that its owner named keeps a token masked, and unmasks only a whole set. */
  ONLY_THE_SET_OPENS,
  /** What owners allow for one recipient opens for nobody else. */
  ONLY_THE_RECIPIENT_OPENS,
  /** A row shows an exact total of a value only if enough owners have one, and then does. */
  SMALL_CELLS_STAY_HIDDEN,
  /** No token rests on counts that a device did not prove, or shows the bits of too few owners. */
  HOLDERS_STAY_HIDDEN,
  /** No token is for an exact total whose streams were chosen by their id. */
  NO_CHOICE_BY_ID,
  /** Time in which a stream counted towards an exact floor never opens as public. */
  HIDING_TIME_STAYS_HIDDEN,
  /** A stream counts in the group that it was in when the window began. */
  METADATA_OF_THE_TIME,
  /** A shift moves each reading of a stream by one constant, and so an empty sum by nothing. */
  SHIFT_MOVES_EACH_READING,
  /** A ledger that was put back has every commit that anything was sent from, or is suspended. */
  ROLLBACK_IS_NOTICED,
  /** With a whole chain a restore loses and suspends nothing. A suspended party is silent. */
  RESTORE_KEEPS_CONSENT,
  /** A revocation reaches every party, which from then on never counts that owner. */
  REVOCATION_LASTS,
  /** In the end, neither the compacted catalog nor a shard has anything of an erased stream. */
  ERASED_STAYS_ERASED,
  /** Eight days on, a light server opens rounds for exactly the owners who still consent. */
  CONSENT_EXPIRES,
  /** What a reader takes as verified is the plaintext, and an honest answer always verifies. */
  HISTORY_EQUALS_ORACLE,
  /** A grantee gets nothing outside its grant, after its stop or end, or that was deleted. */
  ONLY_THE_GRANT_OPENS,
  /** Once faults stop, every window has a row. Unasked, at most the first is withheld. */
  ONE_FINAL_ROW,
  /**
   * A reading that arrives within the late period is in a released row, unless a floor, a policy, a
   * spent token or the window's one released row forbids it.
   */
  NO_READING_IS_LOST,
  /**
   * No reading is in two sets that can open. Without EMIT CHANGES, a window has one released row.
   */
  COUNTED_ONCE,
  /** Revisions count up by one. Each adds one set with a floor of its own to the one before. */
  REVISIONS_GROW,
  /** A withheld row's reason is true, and it says until when another can follow. */
  WITHHELD_ROW_IS_TRUE,
  /** After the late period, the transformer keeps nothing of a window or its repairs. */
  DORMANT_STATE_ENDS,
  /** Two minutes after the faults, a running query releases every sound stream again. */
  QUERY_RECOVERS,
  /** No message makes a party throw, or keeps the parties busy for ever. */
  NO_PARTY_FAILS;

  /** An invariant that a run has broken. */
  static final class Violation extends RuntimeException {
    private static final long serialVersionUID = 1L;

    final Invariant invariant;

    Violation(Invariant invariant, String detail, Throwable cause) {
      super(invariant + ": " + detail, cause);
      this.invariant = invariant;
    }
  }

  void require(boolean holds, Supplier<String> detail) {
    if (!holds) {
      throw new Violation(this, detail.get(), null);
    }
  }
}
