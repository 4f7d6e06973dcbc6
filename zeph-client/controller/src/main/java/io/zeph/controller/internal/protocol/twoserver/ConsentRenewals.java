package io.zeph.controller.internal.protocol.twoserver;

import io.zeph.controller.internal.owner.OwnedStream;
import io.zeph.controller.internal.owner.OwnerStore;
import io.zeph.party.internal.runtime.PartyContext;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Announces a two-server stream again whenever it can have a later consent. */
final class ConsentRenewals {

  private static final String RENEWED_AT = "consent renewed at";
  private static final long EVERY_MILLIS = Duration.ofMinutes(1).toMillis();

  private final PartyContext context;
  private final OwnerStore owners;

  /** Empty for a ledger that has never signed a consent, whose streams are all due. */
  private Optional<Long> renewedAt;

  ConsentRenewals(PartyContext context, OwnerStore owners) {
    this.context = context;
    this.owners = owners;

    this.renewedAt = context.ledger().setting(RENEWED_AT).map(Long::parseLong);
  }

  void renewDue(Consumer<OwnedStream> announce) {
    long now = context.now();
    if (renewedAt.filter(last -> Math.abs(now - last) < EVERY_MILLIS).isPresent()) {
      return;
    }
    List<OwnedStream> due =
        owners.reporting().stream()
            .filter(stream -> Consents.areGiven(stream.state()) && isDue(stream, now))
            .toList();
    due.forEach(announce);
    if (!due.isEmpty()) {
      context.ledger().putSetting(RENEWED_AT, Long.toString(now));
    }
    renewedAt = Optional.of(now);
  }

  private boolean isDue(OwnedStream stream, long now) {
    return renewedAt
        .filter(last -> Consents.expiry(stream, last) == Consents.expiry(stream, now))
        .isEmpty();
  }
}
