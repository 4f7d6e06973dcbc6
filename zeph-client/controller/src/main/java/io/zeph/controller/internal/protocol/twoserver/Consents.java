package io.zeph.controller.internal.protocol.twoserver;

import io.zeph.controller.internal.owner.OwnedStream;
import io.zeph.controller.internal.owner.StreamState;
import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.message.Consent;
import io.zeph.shared.internal.policy.Choice;
import io.zeph.shared.internal.policy.Policy;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Works out an owner's two-server consent. Its expiry follows from the clock and the stream's name:
 * it moves on once a day, and at another time for each stream, which spreads a fleet's renewals.
 */
final class Consents {
  private static final long DAY = Duration.ofDays(1).toMillis();

  /** A light server whose clock is behind must not find a consent too long. */
  private static final long LONGEST = Consent.LONGEST_MILLIS - Duration.ofHours(1).toMillis();

  /** Scatters the hash codes of names that differ only in their last digits. */
  private static final long GOLDEN_RATIO = 0x9e3779b97f4a7c15L;

  private Consents() {}

  /** When a consent expires that is signed at some time. */
  static long expiry(OwnedStream stream, long signedAt) {
    long timeOfDay = Math.floorMod(stream.name().hashCode() * GOLDEN_RATIO, DAY);
    long latest = signedAt + LONGEST;
    return latest - Math.floorMod(latest - timeOfDay, DAY);
  }

  /** No consent that has been signed for a device expires later. */
  static long lastExpiry(OwnedStream stream, StreamState.Reporting reporting, long now) {
    List<StreamState.DatedPolicy> policies = stream.state().policies();
    long lastAllowed = now;
    for (int i = policies.size() - 1;
        i >= 0 && allowedBy(reporting, policies.get(i).policy()).isEmpty();
        i--) {
      lastAllowed = policies.get(i).since();
    }
    return expiry(stream, lastAllowed);
  }

  /** Whether the policy allows some device's reports, be it those of its past. */
  static boolean areGiven(StreamState state) {
    for (StreamState.Epoch epoch : state.epochs()) {
      StreamState.Reporting reporting = epoch.reporting();
      if (reporting != null && !allowedBy(reporting, state.policy().policy()).isEmpty()) {
        return true;
      }
    }
    return false;
  }

  /** Null if the policy allows none of the device's reports. */
  static @Nullable Consent sign(
      OwnedStream stream,
      int epoch,
      StreamState.Reporting reporting,
      Bytes registration,
      long now) {
    StreamState state = stream.state();
    Policy policy = state.policy().policy();
    List<String> attributes = allowedBy(reporting, policy).stream().map(Choice::attribute).toList();
    if (attributes.isEmpty()) {
      return null;
    }
    long border =
        epoch == state.lastEpoch()
            ? Long.MAX_VALUE
            : state.epochs().get(epoch + 1).fromTick() * reporting.terms().tickMillis();
    Consent.Span span =
        new Consent.Span(
            Math.max(
                reporting.fromMillis(),
                Math.max(unbrokenSince(state, reporting), policy.validFromMillis())),
            Math.min(border, Math.min(reporting.untilMillis(), policy.validUntilMillis())),
            expiry(stream, now));
    Bytes signed =
        new Consent(attributes, span, Bytes.EMPTY)
            .signedBytes(registration, reporting.lightServer().id());
    return new Consent(attributes, span, stream.owner().sign(Consent.LABEL, signed));
  }

  /** Since when every policy has allowed as much of a device's reports as the current one does. */
  static long unbrokenSince(StreamState state, StreamState.Reporting reporting) {
    List<StreamState.DatedPolicy> policies = state.policies();
    Policy current = state.policy().policy();
    List<Choice> kept =
        reporting.terms().choices().stream().filter(current.choices()::contains).toList();
    long from = state.policy().since();
    long validFrom = 0;
    long neededUntil = current.validUntilMillis();
    for (int i = policies.size() - 1; i >= 0; i--) {
      Policy then = policies.get(i).policy();
      if (!allowedBy(reporting, then).containsAll(kept)
          || then.validFromMillis() > Math.max(from, current.validFromMillis())
          || then.validUntilMillis() < neededUntil) {
        break;
      }
      if (then.validFromMillis() > current.validFromMillis()) {
        validFrom = Math.max(validFrom, then.validFromMillis());
      }
      from = Math.max(validFrom, then.backfill() ? 0 : policies.get(i).since());
      // The policy before has its say on every round that began under it, and on no later one.
      neededUntil =
          Math.min(neededUntil, policies.get(i).since() + reporting.terms().roundMillis());
    }
    return from;
  }

  /**
   * The device's choices that a policy still makes. None unless the policy accepts both servers.
   */
  private static List<Choice> allowedBy(StreamState.Reporting reporting, Policy policy) {
    boolean accepted =
        policy.trustees().contains(reporting.lightServerName())
            && policy.recipient() == null
            && (policy.service() == null || policy.service().equals(reporting.terms().service()));
    return accepted
        ? reporting.terms().choices().stream().filter(policy.choices()::contains).toList()
        : List.of();
  }
}
