package io.zeph.controller.internal.owner;

import io.zeph.controller.internal.Context;
import io.zeph.shared.InvalidInputException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Announces a two-server stream again whenever it can have a later consent. */
final class Renewals {
  private static final Logger LOG = LoggerFactory.getLogger(Renewals.class);
  private static final String RENEWED_AT = "consent renewed at";
  private static final long EVERY_MILLIS = Duration.ofMinutes(1).toMillis();

  private final Context context;
  private final Owners owners;
  private final Annotator annotator;

  /** Empty for a ledger that has never signed a consent, whose streams are all due. */
  private Optional<Long> renewedAt;

  Renewals(Context context, Owners owners, Annotator annotator) {
    this.context = context;
    this.owners = owners;
    this.annotator = annotator;
    this.renewedAt = context.ledger().setting(RENEWED_AT).map(Long::parseLong);
  }

  void renewDue() {
    long now = context.now();
    if (renewedAt.filter(last -> Math.abs(now - last) < EVERY_MILLIS).isPresent()) {
      return;
    }
    List<OwnedStream> due =
        owners.all().stream()
            .flatMap(owner -> owner.streams().stream())
            .filter(stream -> Consents.areGiven(stream.state()) && isDue(stream, now))
            .toList();
    due.forEach(this::announce);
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

  /** One stream that has grown too large to describe must not cost the others their consent. */
  private void announce(OwnedStream stream) {
    try {
      annotator.announce(stream);
    } catch (InvalidInputException e) {
      LOG.warn("Cannot renew a two-server consent: {}", e.getMessage());
    }
  }
}
