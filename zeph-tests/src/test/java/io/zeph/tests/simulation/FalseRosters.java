package io.zeph.tests.simulation;

import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.shared.internal.message.Delegation;
import io.zeph.shared.internal.message.RosterEntry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** The rosters of the liar's own plans. */
final class FalseRosters {

  /** No clock is as far off. */
  private static final long YEARS = Duration.ofDays(1000).toMillis();

  private final Stage stage;
  private final Cast cast;
  private final Dice dice;

  FalseRosters(Stage stage) {
    this.stage = stage;
    cast = stage.cast();
    dice = stage.scheduler().dice;
  }

  /** Some owners who have delegated are listed as their own party. */
  List<RosterEntry> of(Fault lie, List<Oracle.Source> streams, Shape shape) {
    List<RosterEntry> roster = new ArrayList<>();
    streams.forEach(
        each ->
            roster.add(
                new RosterEntry(each.name(), each.owner().certificate(), true)
                    .with(dice.chance(0.8) ? each.owner().delegation() : null)));
    Collections.shuffle(roster, dice);
    if (shape.isOfOneStream()) {
      return roster.subList(0, 1);
    }
    return switch (lie) {
      case OWNER_REVOKED -> withRevokedOwner(roster);
      case FORGED_ROSTER -> withFalseCrowd(roster);
      case FALSE_DELEGATION -> withFalseDelegations(roster);
      default -> roster;
    };
  }

  List<RosterEntry> withRevokedOwner(List<RosterEntry> roster) {
    return roster.stream()
        .sorted(
            Comparator.comparing(
                entry -> !stage.oracle().isRevoked(cast.holderOf(entry.certificate()))))
        .limit(3)
        .toList();
  }

  /** Some streams have left, and at least one stays. */
  Roster withVacantSeats(Roster roster) {
    List<Integer> seats = new ArrayList<>(roster.seats().keySet());
    Collections.shuffle(seats, dice);
    return roster.with(
        roster.capacity() + 1, seats.subList(0, dice.below(Math.min(3, seats.size()))), Map.of());
  }

  /** The same seats, of which one has a stream that the roster does not bind. */
  Roster withOtherEntry(Roster roster) {
    int seat = dice.pick(List.copyOf(roster.seats().keySet()));
    RosterEntry old = roster.get(seat);
    return roster.with(
        roster.capacity(),
        List.of(),
        Map.of(
            seat,
            dice.chance(0.5)
                ? new RosterEntry("other", old.certificate(), old.counted()).with(old.delegation())
                : old.with(
                    old.delegation() == null ? forged(cast.holderOf(old.certificate())) : null)));
  }

  /** One victim, in a crowd of uncertified owners, of itself, or of itself under other names. */
  private List<RosterEntry> withFalseCrowd(List<RosterEntry> roster) {
    RosterEntry victim = roster.get(0);
    List<RosterEntry> forged =
        new ArrayList<>(roster.subList(0, Math.min(roster.size(), 1 + dice.below(2))));
    int kind = dice.below(4);
    for (Cast.Person impostor : cast.impostors) {
      String stream = kind < 2 ? impostor.name() : victim.stream();
      forged.add(
          kind % 2 == 0
              ? new RosterEntry(stream, impostor.certificate(), true)
              : new RosterEntry(stream, victim.certificate(), true).with(victim.delegation()));
    }
    return forged;
  }

  /** A few victims, among true owners whom the accomplice or a victim's party is said to serve. */
  private List<RosterEntry> withFalseDelegations(List<RosterEntry> roster) {
    int victims = 1 + dice.below(3);
    int kind = dice.below(6);
    PublicKeys victimsParty = Roster.keysOfParty(roster.get(0));
    String deployment = cast.topics.deployment();
    for (int seat = victims; seat < roster.size(); seat++) {
      Cast.Person owner = cast.holderOf(roster.get(seat).certificate());
      Cast.Person other =
          dice.pick(cast.owners.stream().filter(each -> !each.equals(owner)).toList());
      roster.set(
          seat,
          roster
              .get(seat)
              .with(
                  switch (kind) {
                    case 0 -> forged(owner);
                    case 1 ->
                        cast.signedBy(
                            owner, deployment, cast.accomplice, 0, Scheduler.START - YEARS);
                    case 2 ->
                        cast.signedBy(
                            owner,
                            deployment,
                            cast.accomplice,
                            Scheduler.START + YEARS,
                            Long.MAX_VALUE);
                    case 3 -> cast.signedBy(owner, "another", cast.accomplice, 0, Long.MAX_VALUE);
                    case 4 -> cast.signedBy(other, deployment, cast.accomplice, 0, Long.MAX_VALUE);
                    default ->
                        victimsParty.equals(owner.keys())
                            ? null
                            : cast.signedBy(other, deployment, victimsParty, 0, Long.MAX_VALUE);
                  }));
    }
    return roster;
  }

  /** Has the signature that the owner gave for another party. */
  private Delegation forged(Cast.Person owner) {
    Delegation real =
        cast.signedBy(
            owner, cast.topics.deployment(), cast.impostors.get(0).keys(), 0, Long.MAX_VALUE);
    return new Delegation(cast.accomplice, real.fromMillis(), real.untilMillis(), real.signature());
  }
}
