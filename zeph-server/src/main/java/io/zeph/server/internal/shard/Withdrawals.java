package io.zeph.server.internal.shard;

import io.zeph.crypto.internal.identity.Trust;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Committee;
import io.zeph.shared.internal.plan.Demands;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.PolicyCheck;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.policy.Policy;

/**
 * With trustees, a controller sends its token before the set is known, and cannot take it back. So
 * the server looks at the owner's latest policy and certificate for as long as it keeps the token.
 */
final class Withdrawals {
  private Withdrawals() {}

  /** Whether the owner is erased or revoked, so that its policy no longer matters. */
  static boolean isGone(ServiceContext service, Annotation annotation) {
    return annotation.erased()
        || service.trust().isRevoked(Trust.parseUnverified(annotation.certificate()));
  }

  /** Whether a token that the server may hold for this window must stay out of its set. */
  static boolean dropsToken(
      ServiceContext service, LivePlan plan, Annotation annotation, Window window) {
    Committee committee = plan.plan().setup().thirdParties().orElse(null);
    if (committee == null) {
      return false;
    }
    OutputMap map = plan.query().outputMap();
    Policy policy = annotation.policy();
    Checked<Demands> demands = PolicyCheck.of(map, service.name(), plan.plan().protocol(), policy);
    return isGone(service, annotation)
        || demands.isRefused()
        || PolicyCheck.ofParties(
                policy, demands.value(), plan.thirdPartyNames(), plan.plan().recipient())
            .or(() -> demands.value().check(plan.plan(), committee.countedOwners()))
            .or(() -> PolicyCheck.ofWindow(map, policy, window))
            .isPresent();
  }
}
