package io.zeph.server.internal.protocol.twoserver;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.message.ReportingDevice;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Caches;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Consent;
import io.zeph.shared.internal.message.Registration;
import io.zeph.shared.internal.plan.Window;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Passes owners' consents on to a plan's light server, ahead of the rounds that need them. That
 * server refuses a whole round for one member's consent, so each is checked here as it will be
 * there.
 */
final class ConsentRelay {
  private static final int REMEMBERED = 100_000;

  /** For clocks that differ, and the time until a round's question is answered. */
  private static final long MARGIN_MILLIS = Duration.ofMinutes(30).toMillis();

  private static final long LONGEST_WAIT_MILLIS = Duration.ofDays(1).toMillis();

  private record MemberId(Bytes plan, int member) {}

  private final ServerOutbox outbox;
  private final Map<Bytes, Boolean> signatures = Caches.map(REMEMBERED);
  private final Map<MemberId, Bytes> passedOn = Caches.map(REMEMBERED);

  ConsentRelay(ServerOutbox outbox) {
    this.outbox = outbox;
  }

  /**
   * Sees to it that the light server has the annotation's consent, and gives what that covers.
   *
   * @param counted the open rounds that have the member's report, which a consent must keep covered
   * @return empty if it would be of no use there
   */
  Optional<Consent.Span> relay(
      LivePlan plan,
      Set<String> attributes,
      PlanMember member,
      Annotation annotation,
      Stream<Window> counted,
      long now) {
    ReportingDevice reporter = Objects.requireNonNull(member.reporter());
    Registration registration =
        annotation.epoch(reporter.epoch()).map(Annotation.Epoch::registration).orElse(null);
    Consent consent = registration == null ? null : registration.consent();
    long wait = Math.min(plan.query().graceMillis(), LONGEST_WAIT_MILLIS);
    if (registration == null
        || consent == null
        || !consent.attributes().containsAll(attributes)
        || !consent.span().holdsAt(now - MARGIN_MILLIS)
        || !consent.span().holdsAt(now + wait + MARGIN_MILLIS)) {
      return Optional.empty();
    }
    Bytes device =
        reporter.registration().length() > 0
            ? reporter.registration()
            : Registration.context(
                annotation.deployment(),
                member.owner(),
                member.party(),
                member.stream(),
                registration.device());
    Bytes lightServer = plan.thirdPartyIds().get(0);
    Bytes id = consent.id(device, lightServer);
    if (!signatures.computeIfAbsent(
        id, unused -> consent.isSignedBy(member.keys(), device, lightServer))) {
      return Optional.empty();
    }
    MemberId key = new MemberId(plan.id(), member.index());
    if (!id.equals(reporter.consent()) && !id.equals(passedOn.get(key))) {
      if (!counted.allMatch(round -> consent.span().covers(round, now))) {
        return Optional.empty();
      }
      passedOn.put(key, id);
      outbox.toCoordinator(
          plan.route(),
          new ToCoordinator.Renewed(plan.id(), new Broadcast.Renewal(member.index(), consent)));
    }
    return Optional.of(consent.span());
  }
}
