package io.zeph.tests.simulation;

import io.zeph.controller.PolicyText;
import io.zeph.shared.internal.text.RecipientText;
import java.util.List;
import java.util.stream.Stream;

/** The policies that owners choose from, with what each means to the oracle. */
enum Rule {
  AT_LEAST_3("{option: aggr, clients: 3, window: 30s}", 3, 30_000),
  AT_LEAST_4("{option: aggr, clients: 4, window: 30s}", 4, 30_000),
  MINUTES("{option: aggr, clients: 3, window: 1m}", 3, 60_000),
  NOISY("{option: noisy, clients: 3, window: 30s}", 3, 30_000),
  OWN("{option: own, window: 30s}", 0, 30_000),
  /** The level is shifted, and the slot is as under {@link #OWN}. */
  SHIFTED("{option: moved, window: 30s}", 0, 30_000),
  PUBLIC("{option: open}", 0, 1),
  PRIVATE("{option: priv}", Integer.MAX_VALUE, 1),
  /** For the level alone, since a proof for each of the slots would take long. */
  PROVED("{option: proved}", 3, 30_000);

  static final long BUDGET_MICROS = 2000_000_000L;
  static final long BUDGET_PERIOD = 90_000;
  static final long MOST_SHIFT = 1_000_000;

  final int floor;
  final long window;

  private final String choice;

  Rule(String choice, int floor, long window) {
    this.choice = choice;
    this.floor = floor;
    this.window = window;
  }

  static List<Rule> offered(Scheduler run) {
    return Stream.of(values()).filter(rule -> rule != PROVED || run.withLightServer).toList();
  }

  PolicyText text(boolean backfill, Stage stage, Cast.Person owner) {
    boolean held = stage.scheduler().withTrustees;
    String option =
        held ? choice.replace("aggr", "aggrHeld").replace("noisy", "noisyHeld") : choice;
    PolicyText text =
        PolicyText.of(
            "policy",
            "privacyPolicy: {slot: "
                + (this == PROVED ? PRIVATE.choice : this == SHIFTED ? OWN.choice : option)
                + ", level: "
                + option
                + "}"
                + (held || this == PROVED ? "\ntrustees: " + owner.trusted() : "")
                + (stage.recipient() == null
                    ? ""
                    : "\nrecipient: " + RecipientText.format(stage.recipient())));
    return backfill ? text.withBackfill() : text;
  }

  boolean usesUpTime() {
    return this != NOISY && this != PUBLIC;
  }
}
