package io.zeph.controller.internal.protocol;

import io.zeph.controller.internal.owner.EnrolmentRules;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.policy.Policy;

/** The rule of every protocol with third parties: the owner must say whom it trusts. */
public class NamedTrustees implements EnrolmentRules {
  @Override
  public final void checkPolicy(String source, Policy policy) {
    if (policy.trustees().isEmpty()) {
      throw new InvalidInputException(
          source
              + ": a chosen option works through trustees; name those you trust, as in trustees:"
              + " [NAME]");
    }
  }
}
