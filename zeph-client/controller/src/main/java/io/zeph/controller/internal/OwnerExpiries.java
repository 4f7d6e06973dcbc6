package io.zeph.controller.internal;

import io.zeph.controller.internal.owner.HostedOwner;
import io.zeph.controller.internal.owner.OwnedStream;
import io.zeph.controller.internal.owner.OwnerStore;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.Expiry;
import io.zeph.shared.internal.policy.Policy;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** The first expiries among all of a controller's owners, which name none of them. */
final class OwnerExpiries {
  private OwnerExpiries() {}

  /** An expired certificate counts until it is renewed. An ended policy is its owner's choice. */
  static List<Expiry> of(PartyContext context, OwnerStore owners) {
    long now = context.now();
    long certificate = Long.MAX_VALUE;
    long consent = Long.MAX_VALUE;
    for (HostedOwner owner : owners.all()) {
      long until = owner.certifiedUntil();
      if (until < certificate && (until < now || owner.isCertified(context))) {
        certificate = until;
      }
      for (OwnedStream stream : owner.streams()) {
        Policy policy = stream.state().policy().policy();
        if (policy.validUntilMillis() > now && !policy.choices().isEmpty()) {
          consent = Math.min(consent, policy.validUntilMillis());
        }
      }
    }
    List<Expiry> first = new ArrayList<>();
    if (certificate != Long.MAX_VALUE) {
      first.add(new Expiry("owner_certificate", "", Instant.ofEpochMilli(certificate)));
    }
    if (consent != Long.MAX_VALUE) {
      first.add(new Expiry("policy", "", Instant.ofEpochMilli(consent)));
    }
    return first;
  }
}
