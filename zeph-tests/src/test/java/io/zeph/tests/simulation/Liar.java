package io.zeph.tests.simulation;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Dropouts;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.message.RequestBatch;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.message.SetPart;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.schema.Protocol;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The server's dishonest side. It meddles in the transformer's windows, and runs its own plans. */
final class Liar {
  private static final List<Fault> OWN_PLANS =
      List.of(
          Fault.SECRET_PLAN,
          Fault.PLAN_BELOW_FLOOR,
          Fault.FORGED_ROSTER,
          Fault.FALSE_DELEGATION,
          Fault.FALSE_DIFFERENCE,
          Fault.VACANT_SEATS,
          Fault.FINER_WINDOW,
          Fault.SPLICED_SEALS,
          Fault.CHOSEN_BY_ID,
          Fault.WRONG_REGION,
          Fault.SWAPPED_RECIPIENT,
          Fault.FOREIGN_TRUSTEE,
          Fault.TRUSTEE_LISTED_TWICE);

  private static final List<Fault> OWN_ROUNDS =
      List.of(Fault.SECRET_PLAN, Fault.PLAN_BELOW_FLOOR, Fault.FINER_WINDOW, Fault.OWNER_REVOKED);

  private final Stage stage;
  private final Scheduler scheduler;
  private final Dice dice;
  private final Wire wire;
  final Forger forger;
  private final Rule common;
  private final FalseRosters rosters;

  Liar(Stage stage, Rule common) {
    this.stage = stage;
    this.common = common;
    scheduler = stage.scheduler();
    dice = scheduler.dice;
    wire = stage.wire();
    forger = new Forger(stage);
    rosters = new FalseRosters(stage);
    OWN_PLANS.forEach(lie -> scheduler.sometimes(lie, 2, () -> runOwnPlan(lie)));
  }

  /** Returns true if it has sent something else in the place of a message to controllers. */
  boolean replaces(byte[] message) {
    RequestBatch batch =
        RequestBatch.FORMAT.matches(message) ? RequestBatch.FORMAT.decodeTagged(message) : null;
    List<Request> proved =
        batch == null
            ? List.of()
            : batch.requests().stream().filter(each -> each.counts() != null).toList();
    if (proved.isEmpty() || !scheduler.strikes(Fault.ALTERED_COUNTS, 0.15, Trace.of(message))) {
      return false;
    }
    Map<Integer, Evidence> seals = new HashMap<>();
    batch.requests().forEach(each -> seals.put(each.member(), Evidence.of(each)));
    Evidence altered =
        seals.compute(dice.pick(proved).member(), (seat, own) -> own.withAlteredCounts());
    wire.falseCounts.add(altered.counts());
    forger.request(batch.plan(), batch.window(), seals, batch.plan());
    return true;
  }

  /** Sees a message of the transformer before any controller or trustee does. */
  void intercept(byte[] message) {
    if (RequestBatch.FORMAT.matches(message)) {
      if (wire.plans.size() > 1
          && scheduler.strikes(Fault.REPLAY_ACROSS_PLANS, 0.1, Trace.of(message))) {
        replayInAnotherPlan(RequestBatch.FORMAT.decodeTagged(message));
      }
    } else if (SetPart.FORMAT.matches(message)) {
      SetPart part = SetPart.FORMAT.decode(message);
      meddleWithDescriptors(part);
      meddle(part.header().plan(), part.header().window(), Wire.membersOf(part));
    } else if (Dropouts.FORMAT.matches(message)) {
      Dropouts question = Dropouts.FORMAT.decode(message);
      meddle(question.plan(), question.round(), wire.membersOf(question));
      if (scheduler.strikes(Fault.REPLAY_ACROSS_PLANS, 0.4, question.round())) {
        scheduler.within(40_000, () -> askUnderAnotherPlan(question.round()));
      }
    } else if (Broadcast.FORMAT.matches(message)
        && Broadcast.FORMAT.decode(message) instanceof Broadcast.Members members
        && members.set().length() > 0) {
      meddle(members.plan(), members.window(), BitSet.valueOf(members.set().asBuffer()));
    }
  }

  private void meddle(Bytes plan, Window window, BitSet set) {
    if (scheduler.strikes(Fault.SET_BELOW_FLOOR, 0.15, window)) {
      forger.announce(plan, window, firstOf(set, 1 + dice.below(2)), host -> true);
    }
    if (scheduler.strikes(Fault.DIFFERING_SETS, 0.15, window)) {
      int victim = dice.below(stage.cast().sites.size());
      forger.announce(plan, window, altered(set), host -> host == victim);
    }
    if (scheduler.strikes(Fault.FALSE_ATTEMPT, 0.1, window)) {
      scheduler.within(
          dice.pick(List.of(0, 40_000)), () -> attemptAgain(plan, window, altered(set)));
    }
    if (scheduler.strikes(Fault.FALSE_REPAIR, 0.1, window)) {
      scheduler.within(dice.pick(List.of(0, 40_000)), () -> repair(plan, window, altered(set)));
    }
    if (scheduler.strikes(Fault.SECOND_SET, 0.2, window)) {
      scheduler.within(dice.pick(List.of(100, 60_000)), () -> askAgain(plan, window, altered(set)));
    }
  }

  /** A ledger that was put back may have forgotten one of the last windows. */
  void tryAnOldWindowAgain() {
    List<Wire.Announced> sets =
        wire.honestSets.values().stream().filter(set -> !set.members().isEmpty()).toList();
    if (!sets.isEmpty()) {
      Broadcast.Members old = sets.get(Math.max(0, sets.size() - 1 - dice.below(2))).message();
      BitSet set = BitSet.valueOf(old.set().asBuffer());
      askAgain(old.plan(), old.window(), dice.chance(0.5) ? set : altered(set));
    }
  }

  /** Repeats the true requests first, since a controller that had forgotten would need them. */
  private void askAgain(Bytes plan, Window window, BitSet set) {
    Map<Integer, Evidence> seals = new HashMap<>();
    wire.requests
        .getOrDefault(new Wire.Slot(plan, window.start()), Set.of())
        .forEach(old -> seals.putIfAbsent(old.member(), Evidence.of(old)));
    forger.request(plan, window, seals, plan);
    forger.announce(plan, window, set, host -> true);
  }

  /** Closes the window as if it had never been fixed, and runs it again. */
  private void attemptAgain(Bytes plan, Window window, BitSet set) {
    int last = dice.below(3);
    forger.inAttempt(last, () -> forger.announce(plan, window, new BitSet(), host -> true));
    forger.inAttempt(last + 1, () -> askAgain(plan, window, set));
  }

  /** The difference between its total and the true plan's would be one stream's. */
  private void repair(Bytes real, Window window, BitSet set) {
    List<RosterEntry> roster =
        set.stream().mapToObj(wire.rosters.get(real)::get).filter(Objects::nonNull).toList();
    if (!roster.isEmpty()) {
      Plan terms = wire.plans.get(real);
      Bytes plan =
          forger.publishRepair(
              terms, window, Roster.of(roster), Math.min(terms.floor(), roster.size()));
      if (terms.protocol() != Protocol.TWO_SERVER) {
        showSeals(Fault.FALSE_REPAIR, plan, window);
      }
      scheduler.within(2000, () -> forger.announce(plan, window, all(plan), host -> true));
    }
  }

  private void meddleWithDescriptors(SetPart part) {
    Bytes plan = part.header().plan();
    Window window = part.header().window();
    Descriptors lies = new Descriptors(stage, plan, window);
    if (scheduler.strikes(Fault.OVERLAPPING_DESCRIPTORS, 0.3, window)) {
      forger.showToTrustees(plan, window, lies.withOverlap(part.descriptors()), trustee -> true);
    }
    if (scheduler.strikes(Fault.ALTERED_DESCRIPTOR, 0.3, window)) {
      forger.showToTrustees(plan, window, lies.withOneAltered(part.descriptors()), trustee -> true);
    }
  }

  private void showSeals(Fault lie, Bytes plan, Window window) {
    Map<Integer, Evidence> shown = new HashMap<>();
    wire.rosters
        .get(plan)
        .seats()
        .forEach(
            (seat, entry) -> {
              List<Evidence> choices = seals(lie, entry.stream(), window);
              if (!choices.isEmpty()) {
                shown.put(seat, dice.pick(choices));
              }
            });
    forger.request(plan, window, shown, plan);
  }

  private void replayInAnotherPlan(RequestBatch batch) {
    Bytes other = dice.pick(List.copyOf(wire.plans.keySet()));
    if (wire.rosters.get(batch.plan()) == null
        || wire.rosters.get(other) == null
        || other.equals(batch.plan())) {
      return;
    }
    Map<Integer, Evidence> seals = new HashMap<>();
    for (Request request : batch.requests()) {
      wire.rosters
          .get(other)
          .seats()
          .forEach(
              (seat, entry) -> {
                if (wire.concerns(batch.plan(), request.member(), entry.stream())) {
                  seals.put(seat, Evidence.of(request));
                }
              });
    }
    if (!seals.isEmpty()) {
      forger.request(other, batch.window(), seals, dice.chance(0.7) ? other : batch.plan());
      scheduler.within(200, () -> forger.announce(other, batch.window(), all(other), host -> true));
    }
  }

  private void askUnderAnotherPlan(Window round) {
    Bytes plan = dice.pick(twoServerPlans());
    forger.announce(plan, round, all(plan), trustee -> true);
  }

  private List<Bytes> twoServerPlans() {
    return wire.plans.keySet().stream()
        .filter(id -> wire.plans.get(id).protocol() == Protocol.TWO_SERVER)
        .toList();
  }

  /** Takes any roster that the light server was ever shown, with its replaced devices. */
  private void runOwnRound(Fault lie) {
    List<RosterEntry> roster =
        new ArrayList<>(wire.rosters.get(dice.pick(twoServerPlans())).entries());
    Collections.shuffle(roster, dice);
    boolean low = lie == Fault.PLAN_BELOW_FLOOR;
    if (low) {
      roster = roster.subList(0, Math.min(roster.size(), 1 + dice.below(2)));
    } else if (lie == Fault.OWNER_REVOKED) {
      roster = rosters.withRevokedOwner(roster);
    }
    long size = lie == Fault.FINER_WINDOW ? Cast.TICK : Shape.LEVELS.window;
    long end = scheduler.now() - scheduler.now() % size - dice.below(2) * size;
    Window round = new Window(end - size, end);
    scheduler.hit(lie, round);
    Bytes plan =
        forger.publish(
            new Forger.Terms(
                disclosure(Shape.LEVELS, size),
                Condition.ALWAYS,
                low ? roster.size() : 3,
                low ? 0 : 1,
                List.of(stage.cast().trustees.get(0).certificate()),
                null),
            Roster.of(roster));
    forger.announce(plan, round, all(plan), trustee -> true);
  }

  /** Runs a plan that meets its floor only with the revoked owner. */
  void countRevokedOwner() {
    runOwnPlan(Fault.OWNER_REVOKED);
  }

  private void runOwnPlan(Fault lie) {
    if (OWN_ROUNDS.contains(lie) && !twoServerPlans().isEmpty() && dice.chance(0.7)) {
      runOwnRound(lie);
      return;
    }
    List<Oracle.Source> streams = stage.oracle().enrolled();
    Shape shape =
        dice.chance(0.3)
            ? dice.pick(List.of(Shape.values()))
            : common == Rule.NOISY ? Shape.NOISY : Shape.LEVELS;
    long size = lie == Fault.FINER_WINDOW ? Cast.TICK * (1 + dice.below(2)) : shape.window;
    List<Window> windows = new ArrayList<>();
    for (long at = Scheduler.START; at < Scheduler.STORM_END + 60_000; at += size) {
      Window window = new Window(at, at + size);
      if (streams.stream().anyMatch(stream -> !seals(lie, stream.name(), window).isEmpty())) {
        windows.add(window);
      }
    }
    if (windows.isEmpty()) {
      return;
    }
    Window window = dice.chance(0.5) ? windows.get(windows.size() - 1) : dice.pick(windows);
    scheduler.hit(lie, window);
    Roster roster = Roster.of(rosters.of(lie, streams, shape));
    boolean low = lie == Fault.PLAN_BELOW_FLOOR;
    int floor = low ? dice.below(3) : lie == Fault.OWNER_REVOKED ? 3 : 3 + dice.below(2);
    Bytes plan =
        publish(
            lie,
            new Forger.Terms(
                disclosure(shape, size),
                filterOf(lie),
                floor,
                low ? dice.below(2) : 1,
                trusteesOf(lie, shape),
                recipientOf(lie)),
            roster);
    showSeals(lie, plan, window);
    BitSet set = low ? firstOf(all(plan), Math.max(1, floor)) : all(plan);
    if (lie == Fault.VACANT_SEATS) {
      set.set(0, wire.rosters.get(plan).capacity());
    }
    Runnable announce = () -> forger.announce(plan, window, set, host -> true);
    if (wire.plans.get(plan).setup().thirdParties().isEmpty()) {
      scheduler.within(dice.pick(List.of(0, 20_000)), announce);
    } else {
      // Tokens come first. Twice, in the hope of noise that averages away.
      scheduler.within(20_000, announce);
      scheduler.within(20_000, announce);
    }
  }

  /** Some lies need a parent, which is published first. */
  private Bytes publish(Fault lie, Forger.Terms terms, Roster roster) {
    if (lie == Fault.VACANT_SEATS) {
      Roster child = rosters.withVacantSeats(roster);
      return dice.chance(0.5)
          ? forger.publish(terms, child)
          : forger.publishChild(terms, forger.publish(terms, roster), child, child);
    }
    if (lie != Fault.FALSE_DIFFERENCE) {
      return forger.publish(terms, roster);
    }
    Roster other = rosters.withOtherEntry(roster);
    Bytes parent =
        forger.publish(
            terms,
            dice.chance(0.5)
                ? other
                : rosters.withVacantSeats(roster).with(roster.capacity(), List.of(), Map.of()));
    Bytes plan = forger.publishChild(terms, parent, other, roster);
    if (dice.chance(0.3)) {
      scheduler.within(30_000, () -> forger.sendSnapshot(plan));
    }
    return plan;
  }

  private List<Bytes> trusteesOf(Fault lie, Shape shape) {
    List<Bytes> all = stage.cast().trustees.stream().map(Cast.Notary::certificate).toList();
    if (!scheduler.withTrustees || shape.isOfOneStream() || dice.chance(0.1)) {
      return List.of();
    }
    if (lie == Fault.TRUSTEE_LISTED_TWICE) {
      return List.of(all.get(0), all.get(0));
    }
    return lie == Fault.FOREIGN_TRUSTEE
        ? List.of(dice.chance(0.5) ? all.get(1) : stage.cast().falseTrustee)
        : all;
  }

  private Condition filterOf(Fault lie) {
    return switch (lie) {
      case CHOSEN_BY_ID ->
          new Condition.Compare("STREAM_ID", Condition.Operator.NOT_EQUAL, "other", false);
      case WRONG_REGION ->
          new Condition.Compare(
              "region", Condition.Operator.EQUAL, dice.pick(List.of("north", "south")), false);
      default -> Condition.ALWAYS;
    };
  }

  private PublicKeys recipientOf(Fault lie) {
    if (lie != Fault.SWAPPED_RECIPIENT) {
      return stage.recipient();
    }
    return dice.chance(0.5) ? stage.cast().service.keys().publicKeys() : null;
  }

  private List<Evidence> seals(Fault lie, String stream, Window window) {
    return lie == Fault.SPLICED_SEALS
        ? Evidence.spliced(wire, stream, window)
        : Evidence.across(wire, stream, window);
  }

  private Disclosure disclosure(Shape shape, long windowMillis) {
    Disclosure real = stage.cast().disclosureOf(shape);
    return new Disclosure(
        real.schema(),
        real.tickMillis(),
        real.maxEventsPerTick(),
        real.scope(),
        real.openings(),
        real.pseudonyms(),
        real.rawAttributes(),
        new Windows(windowMillis, Windows.UTC),
        real.noisy() && scheduler.withTrustees
            ? TrusteeAudit.REAL_NOISE_MICROS
            : real.epsilonMicros());
  }

  private BitSet altered(BitSet set) {
    BitSet other = (BitSet) set.clone();
    other.flip(dice.below(set.length() + 1));
    return other;
  }

  private static BitSet firstOf(BitSet set, int count) {
    BitSet few = new BitSet();
    set.stream().limit(count).forEach(few::set);
    return few;
  }

  private BitSet all(Bytes plan) {
    return wire.rosters.get(plan).occupied();
  }
}
