package io.zeph.tests.simulation;

/** All that can disturb a run. Each seed turns on its own subset, so that rare pairs meet. */
enum Fault {
  MESSAGE_LOST,
  MESSAGE_REPEATED,
  /** Later messages overtake it. */
  MESSAGE_DELAYED,
  /** A third party copies any old message, the transformer's own too, into any partition. */
  MESSAGE_REPLAYED,

  /** One party gets nothing of one generation, and so lacks the parent of the next. */
  PLAN_MISSED,

  /** A roster's check ends in a later step, and its plan's messages are parked until then. */
  CHECK_SLOW,
  CRASHED_IN_CHECK,
  PARTY_STALLED,
  /** Several devices keep their records, and upload them together. */
  DEVICES_OFFLINE,
  /** The same, but they come back one by one. */
  DEVICES_TRICKLE,
  /** For longer than one or more of the transformer's timeouts. */
  CONTROLLER_AWAY,
  TRUSTEE_AWAY,
  /** All tasks stop, and perhaps a controller that comes back last. */
  SERVER_DOWN,
  /** An owner withdraws soon after a window was withheld. */
  WITHDRAWN_WHILE_DORMANT,
  QUERY_RETRIED,
  /** A query of time before the window that a live one is collecting. */
  QUERY_OF_THE_PAST,
  /** A window that was closed or fixed is run again, under a higher number and with another set. */
  FALSE_ATTEMPT,
  /** A repair with streams of a set that was fixed before, or with too few. */
  FALSE_REPAIR,

  TASK_CRASHED,
  TASK_CRASHED_BEFORE_COMMIT,

  /** A shard dies when it has committed a stream's last record, and has not sent its request. */
  SHARD_CRASHED_GATHERING,
  /** A task starts from files that are behind, while its changelog is being compacted. */
  TASK_FILES_OUTDATED,
  /** A task is down for longer than Kafka keeps its input. */
  INPUT_EXPIRED,
  CONTROLLER_CRASHED,
  CONTROLLER_CRASHED_BEFORE_SEND,
  PRODUCER_CRASHED,

  TASK_CLOCK_JUMPED,
  CONTROLLER_CLOCK_JUMPED,
  PRODUCER_CLOCK_JUMPED,

  /** A copy is put back, in one of the ways of {@link Storage.Rollback}. */
  CONTROLLER_RESTORED,
  /** A controller or trustee dies between its ledger, its witness and its journal. */
  CRASHED_IN_COMMIT,
  /** The server hides entries from a ledger that was put back. */
  JOURNAL_CUT,
  JOURNAL_EXPIRED,
  /** The parties keep reservations and answers for less than the late period. */
  SHORT_RETENTION,
  PRODUCER_RESTORED,
  PRODUCER_CLONED,
  PRODUCER_LOST_STATE,

  OWNER_JOINED,
  OWNER_ERASED,
  /** One party is handed the list, and the server then fills a floor with that owner. */
  OWNER_REVOKED,
  POLICY_CHANGED,
  DEVICE_REPLACED,
  STREAM_MOVED,
  /** An owner goes public with backfill, and an analyst asks for its past. */
  PAST_MADE_PUBLIC,

  RIVAL_QUERY,
  BACKFILL_QUERY,
  QUERY_TERMINATED,

  SECOND_SET,
  DIFFERING_SETS,
  SET_BELOW_FLOOR,
  REPLAY_ACROSS_PLANS,
  /** A well-formed plan that no planner checked against the other queries. */
  SECRET_PLAN,
  PLAN_BELOW_FLOOR,
  FORGED_ROSTER,

  /** A floor is met only with delegations that are forged, out of date, or meant for others. */
  FALSE_DELEGATION,

  /** A difference that does not lead to the roster which its plan binds. */
  FALSE_DIFFERENCE,

  /** A set with the seats of streams that have left. */
  VACANT_SEATS,
  FINER_WINDOW,
  SPLICED_SEALS,
  /** A plan whose filter leaves out one stream by its id. */
  CHOSEN_BY_ID,
  /** A plan for one region, with the streams of both. */
  WRONG_REGION,
  /** A request with other counts than the device's, in place of the true one. */
  ALTERED_COUNTS,
  /** A plan for another recipient than the owners', or for none. */
  SWAPPED_RECIPIENT,
  TRUSTEE_CRASHED,
  TRUSTEE_CRASHED_BEFORE_SEND,
  TRUSTEE_CLOCK_JUMPED,
  TRUSTEE_RESTORED,
  /** A plan whose trustee the owner did not name, or which only has the name. */
  FOREIGN_TRUSTEE,
  /** Its masks would add up to a multiple of one. */
  TRUSTEE_LISTED_TWICE,

  /** A set that has a seat in two descriptors. */
  OVERLAPPING_DESCRIPTORS,

  /** A descriptor with other seats, provers or salt than its party gave it. */
  ALTERED_DESCRIPTOR,

  GRANT_STOPPED,
  GRANT_ENDED,
  HISTORY_DELETED,
  HISTORY_ROLLED_UP,
  /** The owner sets ages for roll-up and deletion. */
  HISTORY_AGED,
  /** The server changes a sum in an answer, or calls it a gap. */
  HISTORY_ALTERED;

  /** Whether it makes a window late, or meddles with one that is. */
  boolean concernsRecovery() {
    return compareTo(DEVICES_OFFLINE) >= 0 && compareTo(FALSE_REPAIR) <= 0;
  }

  boolean canStrike(Scheduler run) {
    return switch (this) {
      case SWAPPED_RECIPIENT -> run.withRecipient;
      case FOREIGN_TRUSTEE, TRUSTEE_LISTED_TWICE, OVERLAPPING_DESCRIPTORS, ALTERED_DESCRIPTOR ->
          run.withTrustees;
      default ->
          name().startsWith("TRUSTEE")
              ? run.withTrustees || run.withLightServer
              : run.withReaders || !(name().startsWith("GRANT") || name().startsWith("HISTORY"));
    };
  }
}
