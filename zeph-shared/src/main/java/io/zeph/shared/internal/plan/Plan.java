package io.zeph.shared.internal.plan;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.shared.internal.schema.PolicyOption;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.WrittenAs;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * All that a controller agrees to for one group of a query. Each change of roster makes a new plan,
 * called the group's next generation.
 *
 * @param route the key under which replies reach this plan's coordinator
 * @param generation negative for a repair
 * @param filter what every stream on the roster satisfies: the query's WHERE and the group's values
 * @param fromMillis no window of this plan starts earlier
 * @param untilMillis no window of this plan starts at or after this
 * @param floor the fewest counted owners with which a window opens
 * @param colluders how many of the counted owners are assumed to side with the server
 * @param deltaExponent the masking graphs fail with a probability below ten to the minus this
 * @param recipient the only one who can open the results, if there is one
 * @param cells null if no cell can be small, and in a plan that 0.1.0 made
 * @param lateMillis how long a window can still be completed, for which parties keep their answers
 * @param lineage null in a plan that 0.1.0 made
 */
@Changed(in = 2, was = StoredPlan.V1.class)
@WrittenAs(StoredPlan.class)
public record Plan(
    String deployment,
    String service,
    String query,
    String route,
    long generation,
    ProtocolSetup setup,
    Disclosure disclosure,
    Condition filter,
    long fromMillis,
    long untilMillis,
    int floor,
    int colluders,
    int deltaExponent,
    List<Distortion> distortions,
    int rosterSize,
    Bytes rosterRoot,
    @Nullable PublicKeys recipient,
    @Nullable CellWords cells,
    long lateMillis,
    @Nullable Lineage lineage) {

  public static final Format<Plan> FORMAT = Format.of(FormatId.PLAN, Plan.class);
  public static final int DEFAULT_DELTA_EXPONENT = 9;
  public static final long DEFAULT_LATE_MILLIS = Duration.ofDays(2).toMillis();
  public static final int MAX_ROSTER = PolicyOption.MAX_CLIENTS;

  public Plan {

    if (cells != null && !disclosure.isExactPopulation()) {
      throw new IllegalArgumentException("only exact totals of a population have cells");
    }
    if ((disclosure.invocation() != null) != (setup instanceof ProtocolSetup.Proved)) {
      throw new IllegalArgumentException(
          "a plan calls a function exactly if its protocol is for that");
    }
    distortions = List.copyOf(distortions);
  }

  /** The id of the plan whose roster this one's is a change of, or empty. */
  public Bytes parent() {
    return lineage == null ? Bytes.EMPTY : lineage.parent();
  }

  /** The seats of its roster. All but {@link #rosterSize} of them are vacant. */
  public int seats() {
    return lineage == null ? rosterSize : lineage.seats();
  }

  public Protocol protocol() {
    return setup.protocol();
  }

  /** Whether it runs earlier windows of its group again, beside the group's own generations. */
  public boolean isRepair() {
    return generation < 0;
  }

  /** Whether a later plan can name it as its parent. */
  public boolean canBeParent() {
    return lineage != null && !isRepair() && disclosure.scope() == Disclosure.Scope.POPULATION;
  }

  /** The words of a token: the disclosure's, and then those for cells. */
  public int outputWidth() {
    return disclosure.outputWidth() + (cells == null ? 0 : cells.counts() + cells.bits());
  }

  /** The words at the end of a token that hold {@link HolderBit}s. */
  public int holderBits() {
    return cells == null ? 0 : cells.bits();
  }

  /** The id of a plan that was received: the hash of those bytes, in whatever version they are. */
  public static Bytes idOf(Bytes encoded) {
    return Hashes.sha256("zeph/v1/plan", encoded.toArray());
  }

  /** The id that a new plan gets. Only its author may ask, since versions encode it differently. */
  public Bytes id() {
    return idOf(Bytes.wrap(FORMAT.encode(this)));
  }

  public boolean covers(Window window) {
    return spans(window) && disclosure.windows().contains(window);
  }

  /** Whether it covers a window but for its start. See {@link Windows#isBridge}. */
  public boolean bridges(Window window) {
    return spans(window) && disclosure.windows().isBridge(window);
  }

  /** Why a window that it does not {@link #covers cover} is refused. */
  public Refusal refusalOfUncovered(Window window) {
    return Objects.requireNonNullElse(
        disclosure.windows().refusalOf(window), Refusal.INVALID_WINDOW);
  }

  private boolean spans(Window window) {
    // A plan's limits are borders of the time-zone data that it was made with.
    long time = disclosure.windows().isRegional() ? window.middle() : window.start();
    return window.start() >= 0
        && time >= fromMillis
        && time < untilMillis
        && window.isOnTicks(disclosure.tickMillis());
  }
}
