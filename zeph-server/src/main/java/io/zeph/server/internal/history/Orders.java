package io.zeph.server.internal.history;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.identity.UntrustedException;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.server.internal.runtime.Service;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.history.Order;
import io.zeph.shared.internal.history.SignedOrder;
import io.zeph.shared.internal.history.Terms;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.Untrusted;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Carries out what a stream's owner has signed, each order once. */
final class Orders {
  /** Leaves room for a grant to be stored, and sent back in an answer. */
  private static final int MAX_GRANT_BYTES = 700_000;

  private static final int MAX_ENVELOPE_BYTES = 128;

  private final Service service;
  private final Function<String, Optional<Annotation>> streams;
  private final Grants grants;
  private final Envelopes envelopes;
  private final Lifecycle lifecycle;
  private final Table<Obeyed> obeyed;

  Orders(
      Service service,
      Function<String, Optional<Annotation>> streams,
      Grants grants,
      Envelopes envelopes,
      Lifecycle lifecycle,
      Store state) {
    this.service = service;
    this.streams = streams;
    this.grants = grants;
    this.envelopes = envelopes;
    this.lifecycle = lifecycle;
    this.obeyed = new Table<>(state, FormatId.OBEYED_ORDERS, Obeyed.class);
  }

  Optional<Rejection> obey(SignedOrder signed, SignedOrder.Body body, long now) {
    Optional<Rejection> rejection = check(signed, body, now);
    if (rejection.isPresent()) {
      return rejection;
    }
    Annotation stream = streams.apply(body.stream()).orElseThrow();
    // Whatever versions a stolen key has used up, its owner can start again with another.
    Key key = Key.of(body.stream()).and(Trust.parseUnverified(stream.certificate()).keys().id());
    Obeyed earlier = obeyed.get(key).orElse(Obeyed.NOTHING);
    if (earlier.outdates(body)) {
      return Optional.of(Rejection.REPLAYED);
    }
    rejection = apply(signed, stream, body.order(), now);
    if (rejection.isEmpty()) {
      obeyed.put(key, earlier.with(body));
    }
    return rejection;
  }

  /** The terms of a pass that the stream's owner signed for this reader, while it lasts. */
  Optional<Terms> honour(SignedOrder pass, String stream, PublicKeys reader, long now) {
    SignedOrder.Body body = Untrusted.decode(pass::body).orElse(null);
    return body != null
            && body.stream().equals(stream)
            && body.order() instanceof Order.Pass order
            && order.terms().grantee().equals(reader)
            && now < order.expiresAt()
            && check(pass, body, now).isEmpty()
        ? Optional.of(order.terms())
        : Optional.empty();
  }

  /** Whether a stored grant's certificate was good when it was made, and has not been revoked. */
  boolean stillHolds(SignedOrder grant) {
    SignedOrder.Body body = grant.body();
    try {
      return grant.isSignedBy(
          service
              .trust()
              .withoutExpiry()
              .verify(body.certificate(), Role.OWNER, Instant.ofEpochMilli(body.issuedAt()))
              .keys());
    } catch (UntrustedException e) {
      return false;
    }
  }

  private Optional<Rejection> check(SignedOrder signed, SignedOrder.Body body, long now) {
    if (!body.deployment().equals(service.topics().deployment())) {
      return Optional.of(Rejection.MALFORMED);
    }
    Annotation stream = streams.apply(body.stream()).filter(found -> !found.erased()).orElse(null);
    if (stream == null) {
      return Optional.of(Rejection.UNKNOWN_STREAM);
    }
    try {
      // An owner can always take access away, even with a certificate that has lapsed since.
      Identity owner =
          (body.order() instanceof Order.Revoke || body.order() instanceof Order.RevokeOthers)
              ? Trust.parseUnverified(stream.certificate())
              : service.trust().verify(stream.certificate(), Role.OWNER, Instant.ofEpochMilli(now));
      return signed.isSignedBy(owner.keys()) ? Optional.empty() : Optional.of(Rejection.FORGED);
    } catch (UntrustedException e) {
      return Optional.of(Rejection.UNTRUSTED_CERTIFICATE);
    }
  }

  private Optional<Rejection> apply(SignedOrder signed, Annotation stream, Order order, long now) {
    String id = stream.stream();
    if (order instanceof Order.Grant grant) {
      if (!Terms.hash(signed.sealedKeys()).equals(grant.terms().keysHash())) {
        return Optional.of(Rejection.FORGED);
      }
      if (2 * signed.encoded().length() + signed.sealedKeys().length() > MAX_GRANT_BYTES) {
        return Optional.of(Rejection.TOO_LARGE);
      }
      return grants.put(id, grant.terms(), signed)
          ? Optional.empty()
          : Optional.of(Rejection.FLOOD);
    } else if (order instanceof Order.Revoke revoke && revoke.id().length() == Terms.ID_LENGTH) {
      grants.remove(id, revoke.grantee(), revoke.id());
    } else if (order instanceof Order.RevokeOthers others) {
      Set<Bytes> kept = Set.copyOf(others.kept());
      long version = signed.body().version();
      grants.removeIf(
          id,
          each -> !kept.contains(each.terms().id()) && each.signed().body().version() < version);
    } else if (order instanceof Order.Envelopes some && isSane(some)) {
      some.envelopes().forEach(envelope -> envelopes.put(id, some.resolution(), envelope));
    } else if (order instanceof Order.Delete delete) {
      return lifecycle.delete(id, delete.range()) ? Optional.empty() : Optional.of(Rejection.FLOOD);
    } else if (order instanceof Order.RollUp roll && stream.skipTicks() % roll.resolution() == 0) {
      if (!lifecycle.hasRoom(id)) {
        return Optional.of(Rejection.FLOOD);
      }
      lifecycle.rollUp(id, roll.range(), roll.resolution());
    } else if (order instanceof Order.Keep keep && stream.skipTicks() % keep.resolution() == 0) {
      lifecycle.keep(stream, keep, now);
    } else {
      return Optional.of(Rejection.MALFORMED);
    }
    return Optional.empty();
  }

  private static boolean isSane(Order.Envelopes some) {
    return some.envelopes().stream()
        .allMatch(
            each ->
                each.tick() >= 0
                    && each.tick() < TickRange.END
                    && each.sealed().length() + each.column().length() <= MAX_ENVELOPE_BYTES);
  }
}
