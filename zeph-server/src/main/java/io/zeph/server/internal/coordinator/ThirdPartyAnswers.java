package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.message.Withheld;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.server.internal.runtime.Tags;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.schema.Protocol;
import java.util.Optional;

/** What is common to the answers of trustees and of a light server. */
public final class ThirdPartyAnswers {
  private ThirdPartyAnswers() {}

  /**
   * Rejects an answer unless its plan has this protocol, and one of the plan's parties tagged it.
   */
  public static Optional<Rejection> verify(
      CoordinatorContext context, Protocol protocol, Bytes planId, Bytes party, byte[] bytes) {
    LivePlan plan =
        context.plan(planId).filter(found -> found.plan().protocol() == protocol).orElse(null);
    if (plan == null) {
      return Optional.of(Rejection.UNKNOWN_PLAN);
    }
    return plan.thirdPartyChannel(party).filter(key -> Tags.hasHmac(bytes, key)).isEmpty()
        ? Optional.of(Rejection.FORGED)
        : Optional.empty();
  }

  /** Why a window is withheld whose set a third party has refused. */
  public static Withheld reasonFor(Refusal refusal) {
    return switch (refusal) {
      case BEFORE_RESTORE -> Withheld.BEFORE_RESTORE;
      case CERTIFICATE_INVALID -> Withheld.CERTIFICATES_INVALID;
      case TIME_ZONE_DIFFERS -> Withheld.TIME_ZONE_DIFFERS;
      default -> Withheld.TRUSTEE_REFUSED;
    };
  }
}
