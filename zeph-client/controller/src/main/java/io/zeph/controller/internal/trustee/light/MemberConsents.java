package io.zeph.controller.internal.trustee.light;

import io.zeph.shared.internal.message.Consent;
import io.zeph.shared.internal.plan.Window;
import java.util.BitSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The consents of a plan's members. What they have in common is remembered, so that most rounds
 * cost only their dropouts. Renewals are not stored: the heavy server sends them again.
 */
final class MemberConsents {
  private final List<LightServerPlan.Member> members;
  private final Set<String> attributes;
  private final Consent.@Nullable Span[] renewed;

  /** All but the {@code lacking} members have signed at least this. */
  private Consent.@Nullable Span common;

  private final BitSet lacking = new BitSet();
  private long checkedAt;

  MemberConsents(List<LightServerPlan.Member> members, Set<String> attributes) {
    this.members = members;
    this.attributes = attributes;
    this.renewed = new Consent.Span[members.size()];
  }

  /**
   * Takes a consent that is good now. Anybody can send an old one again, so the later one stays.
   */
  void renew(int member, Consent consent) {
    Consent.Span held = renewed[member];
    if (consent.attributes().containsAll(attributes)
        && (held == null || held.expiresMillis() <= consent.span().expiresMillis())) {
      renewed[member] = consent.span();
    }
  }

  boolean coversAllBut(BitSet dropouts, Window round, long now) {
    if (common == null || now < checkedAt || !common.covers(round, now) || !areAmong(dropouts)) {
      check(round, now);
    }
    return areAmong(dropouts);
  }

  /** Leaves out consents that have lapsed, and those whose device's time ends before they do. */
  OptionalLong firstExpiry(long now) {
    return IntStream.range(0, members.size())
        .mapToObj(this::latest)
        .filter(
            span -> span != null && span.holdsAt(now) && span.expiresMillis() < span.untilMillis())
        .mapToLong(Consent.Span::expiresMillis)
        .min();
  }

  private Consent.@Nullable Span latest(int member) {
    Consent listed = members.get(member).consent();
    return renewed[member] != null || listed == null ? renewed[member] : listed.span();
  }

  private boolean areAmong(BitSet dropouts) {
    return lacking.stream().allMatch(dropouts::get);
  }

  private void check(Window round, long now) {
    lacking.clear();
    long from = Long.MIN_VALUE;
    long until = Long.MAX_VALUE;
    long expires = now + Consent.LONGEST_MILLIS;
    for (int member = 0; member < members.size(); member++) {
      Consent.Span span = covering(member, round, now);
      if (span == null) {
        lacking.set(member);
      } else {
        from = Math.max(from, span.fromMillis());
        until = Math.min(until, span.untilMillis());
        expires = Math.min(expires, span.expiresMillis());
      }
    }
    common = new Consent.Span(from, until, expires);
    checkedAt = now;
  }

  private Consent.@Nullable Span covering(int member, Window round, long now) {
    Consent.Span latest = renewed[member];
    if (latest != null && latest.covers(round, now)) {
      return latest;
    }
    Consent listed = members.get(member).consent();
    return listed != null
            && listed.span().covers(round, now)
            && listed.attributes().containsAll(attributes)
        ? listed.span()
        : null;
  }
}
