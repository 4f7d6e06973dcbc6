package io.zeph.server.internal.explain;

import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.catalog.Catalog;
import io.zeph.server.internal.catalog.CatalogStream;
import io.zeph.server.internal.planner.Candidate;
import io.zeph.shared.internal.message.Consent;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.policy.Policy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;

/** Finds the windows of a query that a stream's policy or two-server consent does not cover. */
final class ConsentGaps {
  private static final String EARLIER_POLICY =
      "the policy was set later and allows no backfill, so the stream takes part only if its"
          + " earlier policy allowed the query too";
  private static final String LAPSED =
      "two-server consent has lapsed, and returns when the owner's controller runs again";
  private static final String NOT_CONSENTED =
      "the owner's two-server consent does not cover this time. After a change of protocol or light"
          + " server it begins up to seven days later";
  private static final String HOLD =
      "if a replaced device reported the attribute under two-server, it is held back until that"
          + " device's consent has expired, up to seven days after the change of policy";

  private final Catalog catalog;
  private final BoundQuery query;
  private final Window time;
  private final long now;

  ConsentGaps(Catalog catalog, BoundQuery query, Window time, long now) {
    this.catalog = catalog;
    this.query = query;
    this.time = time;
    this.now = now;
  }

  List<Gap> of(Candidate member) {
    List<Gap> gaps = new ArrayList<>();
    CatalogStream stream = member.stream();
    Policy policy = stream.policy();
    String invalid = Refusal.OUTSIDE_VALIDITY.explanation();
    add(gaps, 0, policy.validFromMillis(), Gap.Kind.CONSENT, invalid, Refusal.OUTSIDE_VALIDITY);
    long until = policy.validUntilMillis();
    add(gaps, until, Spans.NEVER, Gap.Kind.CONSENT, invalid, Refusal.OUTSIDE_VALIDITY);
    OptionalLong consent = member.contribution().consentFrom(query.outputMap().sources(), now);
    if (consent.isPresent()) {
      long from = consent.getAsLong();
      if (from == Spans.NEVER) {
        add(gaps, 0, from, Gap.Kind.LAPSED, LAPSED, Refusal.CONSENT_MISSING);
      } else {
        add(gaps, 0, from, Gap.Kind.UNREPORTED, NOT_CONSENTED, Refusal.CONSENT_MISSING);
      }
    } else {
      long since = policy.backfill() ? 0 : Math.min(now, stream.policySinceMillis());
      add(gaps, 0, since, Gap.Kind.UNKNOWN, EARLIER_POLICY, Refusal.BACKFILL_NOT_ALLOWED);
      addFormerReports(gaps, stream);
    }
    return gaps;
  }

  /**
   * A replaced device's reports can open for a while, so the controller holds the attribute back.
   * Its registration leaves the annotation with the owner's choice, and only its receipt remains.
   */
  private void addFormerReports(List<Gap> gaps, CatalogStream stream) {
    if (!catalog.hasReceipts(stream.id())) {
      return;
    }
    for (int i = 0; i + 1 < stream.devices().size(); i++) {
      CatalogStream.Registered registered = stream.devices().get(i).registered();
      if (registered == null
          || !Collections.disjoint(
              registered.device().terms().attributes(), query.outputMap().sources())) {
        long from = stream.devices().get(i).fromTick() * stream.tickMillis();
        long replaced = stream.devices().get(i + 1).fromTick() * stream.tickMillis();
        // The last consent was signed before both the change of policy and the replacement.
        long since = stream.policySinceMillis();
        long signedBy = since > 0 ? Math.min(since, replaced) : replaced;
        long until = Math.max(replaced, signedBy + Consent.LONGEST_MILLIS);
        add(gaps, from, until, Gap.Kind.UNKNOWN, HOLD, Refusal.REPORTED_BY_DEVICE);
      }
    }
  }

  private void add(List<Gap> gaps, long from, long until, Gap.Kind kind, String why, Refusal code) {
    Spans.touched(query.disclosure().windows(), time, new Window(from, until))
        .ifPresent(windows -> gaps.add(new Gap(windows, kind, why + " (" + code.code() + ")")));
  }
}
