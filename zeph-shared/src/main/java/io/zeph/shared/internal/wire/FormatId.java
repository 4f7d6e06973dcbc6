package io.zeph.shared.internal.wire;

/**
 * The registry of formats: the letter that starts each one's bytes, and its name in error messages.
 * A letter is unique among the formats that are kept in one place, its {@code Home}, and is never
 * changed or used again.
 */
public enum FormatId {
  ANNOTATION(Home.MESSAGE, 'A', "annotation"),
  ANNOTATION_BODY(Home.MESSAGE, 'a', "annotation body"),
  ANSWER(Home.MESSAGE, 'j', "answer"),
  BROADCAST(Home.MESSAGE, 'B', "broadcast"),
  CATALOG_ENTRY(Home.MESSAGE, 'E', "catalog entry"),
  COMMAND(Home.MESSAGE, 'M', "command"),
  COORDINATOR_MESSAGE(Home.MESSAGE, 'C', "coordinator message"),
  CREDENTIAL(Home.MESSAGE, 'K', "credential"),
  FILTER(Home.MESSAGE, 'f', "filter"),
  GRANT_KEYS(Home.MESSAGE, 'g', "grant keys"),
  INTERNAL_MESSAGE(Home.MESSAGE, 'I', "internal message"),
  KEY_RECEIPT(Home.MESSAGE, '2', "key receipt"),
  LIGHT_ANSWER(Home.MESSAGE, '4', "light answer"),
  LIST_OF_DROPOUTS(Home.MESSAGE, '3', "list of dropouts"),
  MASKED_TOKEN(Home.MESSAGE, 'D', "masked token"),
  OLD_SCHEMAS(Home.MESSAGE, '9', "list of old schemas"),
  ORDER(Home.MESSAGE, 'O', "order"),
  ORDER_BODY(Home.MESSAGE, 'b', "order body"),
  PLAN(Home.MESSAGE, 'p', "plan"),
  QUESTION(Home.MESSAGE, 'h', "question"),
  READY_MESSAGE(Home.MESSAGE, 'Y', "ready message"),
  RECORD(Home.MESSAGE, 'R', "record"),
  REPORT(Home.MESSAGE, '1', "report"),
  REPORT_TERMS(Home.MESSAGE, '0', "report terms"),
  REQUEST(Home.MESSAGE, 'Q', "request"),
  RESEND(Home.MESSAGE, 'x', "resend"),
  SEALED_ANSWER(Home.MESSAGE, 'N', "sealed answer"),
  SEALED_CREDENTIAL(Home.MESSAGE, 'k', "sealed credential"),
  SEALED_QUESTION(Home.MESSAGE, 'H', "sealed question"),
  SEALED_ROW(Home.MESSAGE, 'Z', "sealed row"),
  SET_PART(Home.MESSAGE, 'G', "part of a set"),
  SHARD_MESSAGE(Home.MESSAGE, 'S', "shard message"),
  TOKEN(Home.MESSAGE, 'T', "token"),
  TRUSTEE_ANSWER(Home.MESSAGE, 'U', "trustee answer"),
  REJECTION_NOTICE(Home.MESSAGE, 'X', "rejection notice"),
  REVOCATION_NOTICE(Home.MESSAGE, 'V', "revocation notice"),
  SENSOR_BATCH(Home.MESSAGE, '5', "sensor batch"),
  SENSOR_HEADER(Home.MESSAGE, '6', "sensor header"),
  PROOF_ANSWER(Home.MESSAGE, '7', "proof answer"),
  PROOF_RECEIPT(Home.MESSAGE, '8', "proof receipt"),
  SETUP_FILE(Home.MESSAGE, 'u', "set-up file"),

  GENERATION(Home.TRANSFORMER, 'g', "generation"),
  PARTITION_COUNTS(Home.TRANSFORMER, 'l', "partition counts"),
  REVOCATION_PART(Home.TRANSFORMER, 'R', "revocation part"),
  ROSTER_CHUNK(Home.TRANSFORMER, 'r', "roster chunk"),
  SEQUENCE(Home.TRANSFORMER, 'q', "sequence"),
  STAMP(Home.TRANSFORMER, 'Q', "stamp"),
  ROSTER_INDEX(Home.TRANSFORMER, 'I', "index of a roster"),
  ROSTER_PAGE(Home.TRANSFORMER, 'P', "roster page"),
  WAITING_ROW(Home.TRANSFORMER, 'Y', "waiting row"),

  CHORE(Home.SHARD, 'c', "chore"),
  COMPLETE_STREAMS(Home.SHARD, 'C', "list of complete streams"),
  DIGEST(Home.SHARD, 'D', "digest"),
  ENVELOPE(Home.SHARD, 'V', "envelope"),
  EXTENT(Home.SHARD, 'X', "extent"),
  HELD_ERASURE(Home.SHARD, 'E', "held erasure"),
  HELD_GRANT(Home.SHARD, 'L', "held grant"),
  INDEX_FRONTIER(Home.SHARD, 'F', "index frontier"),
  OBEYED_ORDERS(Home.SHARD, 'i', "obeyed orders"),
  OPEN_WINDOW(Home.SHARD, 'w', "open window"),
  OPENED_UNTIL(Home.SHARD, 'u', "end of opened windows"),
  PAID_BUDGET(Home.SHARD, '8', "paid budget"),
  PENDING_REVEAL(Home.SHARD, 'v', "pending reveal"),
  RETENTION_RULE(Home.SHARD, 'm', "retention rule"),
  ROLLED_UP_SUM(Home.SHARD, 'U', "rolled-up sum"),
  STORED_GRANT(Home.SHARD, 'Z', "stored grant"),
  STORED_REPORT(Home.SHARD, '5', "stored report"),
  STREAM(Home.SHARD, 's', "stream"),
  TALLY(Home.SHARD, 't', "tally"),
  UNBUILT_DIGEST(Home.SHARD, 'W', "unbuilt digest"),
  VERIFIED_REPORTS(Home.SHARD, '6', "verified reports"),
  STORED_BATCH(Home.SHARD, '1', "stored batch"),
  SENSOR_COUNTER(Home.SHARD, '2', "sensor counter"),
  PINNED_SENSOR(Home.SHARD, '3', "pinned sensor"),

  ANSWERED_PARTY(Home.COORDINATOR, 'b', "answered party"),
  DORMANT_WINDOW(Home.COORDINATOR, 'd', "dormant window"),
  DORMANT_WINDOW_TIMER(Home.COORDINATOR, 'w', "timer of a dormant window"),
  FLAG_PAGE(Home.COORDINATOR, 'f', "flag page"),
  GAP(Home.COORDINATOR, 'x', "gap"),
  HELD_TOKEN(Home.COORDINATOR, 'h', "held token"),
  LATE_STREAMS(Home.COORDINATOR, 's', "page of late streams"),
  RELEASED_PARTS(Home.COORDINATOR, 'p', "released parts"),
  ROSTER_ENTRY(Home.COORDINATOR, 'e', "roster entry"),
  ROSTER_TRANSFER(Home.COORDINATOR, 't', "transfer of a roster"),
  ROUND(Home.COORDINATOR, 'o', "round"),
  RUN(Home.COORDINATOR, 'u', "run"),
  RUNNING_SUM(Home.COORDINATOR, 'v', "running sum"),
  TOTAL_OF_REPORTS(Home.COORDINATOR, '7', "total of reports"),
  TRUSTEES_PAPER(Home.COORDINATOR, 'k', "trustees' paper"),
  FEED(Home.COORDINATOR, 'F', "feed"),
  KEPT_ROW(Home.COORDINATOR, 'K', "kept row"),
  SUBSCRIPTION(Home.COORDINATOR, 'S', "subscription"),
  DERIVED_QUERY(Home.COORDINATOR, 'D', "derived query"),
  DERIVED_PROGRESS(Home.COORDINATOR, 'G', "progress of a derived query"),
  DERIVED_PART(Home.COORDINATOR, 'A', "part of a derived row"),
  DUE_ROW(Home.COORDINATOR, 'U', "due derived row"),
  WRITTEN_ROW(Home.COORDINATOR, 'W', "written derived row"),
  HELD_HEADERS(Home.COORDINATOR, '1', "held headers"),
  HELD_PROOF(Home.COORDINATOR, '2', "held proof"),
  WITHHOLDING_CAUSE(Home.COORDINATOR, '3', "cause of a withheld proof"),

  ANSWERED_COMMAND(Home.MANAGER, 'd', "answered command"),
  GROUP(Home.MANAGER, 'p', "group"),
  LAUNCH(Home.MANAGER, 'n', "launch"),
  PAGE_OF_SEATS(Home.MANAGER, 's', "page of seats"),
  SEATING(Home.MANAGER, 'i', "seating of a group"),
  STORED_CATALOG_ENTRY(Home.MANAGER, 'e', "stored catalog entry"),

  JOURNAL_COMMIT(Home.LEDGER, 'C', "journalled commit"),
  JOURNAL_HEADER(Home.LEDGER, 'H', "journal header"),
  JOURNAL_RECORD(Home.LEDGER, 'L', "journal record"),
  JOURNAL_ROWS(Home.LEDGER, 'R', "journalled rows"),
  WITNESS(Home.LEDGER, 'W', "witness"),
  CHECKED_ROSTER(Home.LEDGER, 'r', "checked roster"),
  CHECKED_SEATS(Home.LEDGER, 'p', "page of checked seats"),
  KEY_FILE(Home.LEDGER, 'k', "key file"),
  LIST_OF_TOKENS(Home.LEDGER, 'w', "list of tokens"),
  MOVE_FILE(Home.LEDGER, 'm', "owner's file"),
  MOVED_OWNER(Home.LEDGER, 'o', "moved owner"),
  PROOF_JOB(Home.LEDGER, 'j', "proof job"),
  PURPOSE(Home.LEDGER, 'u', "purpose of a release"),
  SHARE(Home.LEDGER, 'z', "share"),
  STREAM_STATE(Home.LEDGER, 's', "stream state"),

  PRODUCER_JOURNAL_ENTRY(Home.PRODUCER, 'J', "producer journal entry"),
  PRODUCER_OPEN_TICK(Home.PRODUCER, 'T', "producer's open tick"),
  PRODUCER_ORIGIN(Home.PRODUCER, 'O', "origin of a state directory"),
  PRODUCER_STATE(Home.PRODUCER, 'P', "producer state"),
  PRODUCER_STATE_DIRECTORY(Home.PRODUCER, 'C', "producer state directory");

  /** Where values lie side by side, and so are told apart by their letter. */
  enum Home {
    /** Whatever passes between parties, also inside another message. */
    MESSAGE,
    /** The stores of more than one of the transformer's roles. */
    TRANSFORMER,
    SHARD,
    COORDINATOR,
    MANAGER,
    /** A controller's or a trustee's own files, and its journal. */
    LEDGER,
    /** A producer's state directory. */
    PRODUCER
  }

  private final Home home;
  private final byte letter;
  private final String title;

  FormatId(Home home, char letter, String title) {
    this.home = home;
    this.letter = (byte) letter;
    this.title = title;
  }

  Home home() {
    return home;
  }

  public byte letter() {
    return letter;
  }

  public String title() {
    return title;
  }
}
