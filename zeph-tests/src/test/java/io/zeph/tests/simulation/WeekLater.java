package io.zeph.tests.simulation;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.plan.Window;
import io.zeph.tests.world.Logs;
import java.time.Duration;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The end of a two-server run. One more owner withdraws, and the clocks of the controllers and the
 * light server move on by eight days. The heavy server then asks for a round with every device, and
 * the last consent that it has of each.
 */
final class WeekLater {
  private static final long LEAP = Duration.ofDays(8).toMillis();

  /** Long enough for every party to wake and do what is due. */
  private static final long PAUSE = 15_000;

  private final Stage stage;
  private final Scheduler scheduler;
  private final Forger forger;
  private final RoundAudit audit;

  WeekLater(Stage stage, Forger forger, RoundAudit audit) {
    this.stage = stage;
    this.scheduler = stage.scheduler();
    this.forger = forger;
    this.audit = audit;
  }

  void play(Households households, List<LedgerParty<?>> parties) {
    households.withdrawOne(Fault.POLICY_CHANGED);
    parties.forEach(party -> party.setClockError(LEAP));
    scheduler.runUntil(scheduler.now() + PAUSE);
    List<RosterEntry> all = lastConsents();
    List<RosterEntry> willing = all.stream().filter(this::isWilling).toList();
    List<RosterEntry> sound = willing.stream().filter(this::isSound).toList();
    Invariant.CONSENT_EXPIRES.require(
        all.equals(willing) || !opens(all, 1), () -> "a round opens without an owner's consent");
    if (sound.stream().map(RosterEntry::certificate).distinct().count() >= Rule.PROVED.floor) {
      Invariant.CONSENT_EXPIRES.require(opens(sound, 0), () -> "a consent was not renewed");
      scheduler.count("consent renewed");
    }
  }

  private List<RosterEntry> lastConsents() {
    Map<String, RosterEntry> byStream = new TreeMap<>();
    stage.network().logs.of(stage.cast().topics.records()).stream()
        .map(Logs.Message::value)
        .filter(SignedAnnotation.FORMAT::matches)
        .map(bytes -> SignedAnnotation.FORMAT.decode(bytes).annotation())
        .sorted(Comparator.comparingLong(Annotation::version))
        .forEach(
            annotation ->
                annotation.registrations().stream()
                    .filter(each -> each.consent() != null)
                    .forEach(
                        each ->
                            byStream.put(
                                annotation.stream(),
                                new RosterEntry(
                                    annotation.stream(),
                                    annotation.certificate(),
                                    true,
                                    each.device(),
                                    each.consent(),
                                    null))));
    return List.copyOf(byStream.values());
  }

  private boolean isWilling(RosterEntry entry) {
    Oracle oracle = stage.oracle();
    Oracle.Source stream = oracle.stream(entry.stream());
    return oracle.enrolled().contains(stream)
        && oracle.ruleOf(stream) == Rule.PROVED
        && (oracle.isNewestDevice(entry) || oracle.isExcused(stream));
  }

  private boolean isSound(RosterEntry entry) {
    return !stage.oracle().isExcused(stage.oracle().stream(entry.stream()));
  }

  private boolean opens(List<RosterEntry> roster, int roundsBack) {
    long size = Rule.PROVED.window;
    long end = (scheduler.horizon + LEAP) - roundsBack * size;
    Bytes plan =
        forger.publish(
            new Forger.Terms(
                stage.cast().disclosureOf(Shape.LEVELS),
                Condition.ALWAYS,
                Rule.PROVED.floor,
                1,
                List.of(stage.cast().trustees.get(0).certificate()),
                null),
            Roster.of(roster));
    BitSet members = new BitSet();
    members.set(0, roster.size());
    forger.announce(plan, new Window(end - size, end), members, trustee -> true);
    scheduler.runUntil(scheduler.now() + PAUSE);
    return audit.hasOpened(plan);
  }
}
