package io.zeph.server.internal.history;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.identity.UntrustedException;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.history.GrantTerms;
import io.zeph.shared.internal.history.SignedCommand;
import io.zeph.shared.internal.history.StorageCommand;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.Untrusted;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Carries out what a stream's owner has signed, each command once. */
final class CommandHandler {
  /** Leaves room for a grant to be stored, and sent back in an answer. */
  private static final int MAX_GRANT_BYTES = 700_000;

  private static final int MAX_ENVELOPE_BYTES = 128;

  private final ServiceContext service;
  private final Function<String, Optional<Annotation>> streams;
  private final GrantTable grants;
  private final EnvelopeTable envelopes;
  private final Lifecycle lifecycle;
  private final Table<ReplayWindow> replayWindows;

  CommandHandler(
      ServiceContext service,
      Function<String, Optional<Annotation>> streams,
      GrantTable grants,
      EnvelopeTable envelopes,
      Lifecycle lifecycle,
      Store state) {
    this.service = service;
    this.streams = streams;
    this.grants = grants;
    this.envelopes = envelopes;
    this.lifecycle = lifecycle;
    this.replayWindows = new Table<>(state, FormatId.OBEYED_ORDERS, ReplayWindow.class);
  }

  Optional<Rejection> handle(SignedCommand signed, SignedCommand.Body body, long now) {
    Optional<Rejection> rejection = check(signed, body, now);
    if (rejection.isPresent()) {
      return rejection;
    }
    Annotation stream = streams.apply(body.stream()).orElseThrow();
    // Versions count for each signing key, so a thief cannot use up those of the owner's next key.
    Key key = Key.of(body.stream()).and(Trust.parseUnverified(stream.certificate()).keys().id());
    ReplayWindow earlier = replayWindows.get(key).orElse(ReplayWindow.NOTHING);
    if (earlier.isReplay(body)) {
      return Optional.of(Rejection.REPLAYED);
    }
    rejection = apply(signed, stream, body.command(), now);
    if (rejection.isEmpty()) {
      replayWindows.put(key, earlier.with(body));
    }
    return rejection;
  }

  /** The terms of a pass that the stream's owner signed for this reader, while it lasts. */
  Optional<GrantTerms> verifyPass(SignedCommand pass, String stream, PublicKeys reader, long now) {
    SignedCommand.Body body = Untrusted.decode(pass::body).orElse(null);
    return body != null
            && body.stream().equals(stream)
            && body.command() instanceof StorageCommand.Pass command
            && command.terms().grantee().equals(reader)
            && now < command.expiresAt()
            && check(pass, body, now).isEmpty()
        ? Optional.of(command.terms())
        : Optional.empty();
  }

  /** Whether a stored grant's certificate was good when it was made, and has not been revoked. */
  boolean isStillValid(SignedCommand grant) {
    SignedCommand.Body body = grant.body();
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

  private Optional<Rejection> check(SignedCommand signed, SignedCommand.Body body, long now) {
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
          (body.command() instanceof StorageCommand.Revoke
                  || body.command() instanceof StorageCommand.RevokeOthers)
              ? Trust.parseUnverified(stream.certificate())
              : service.trust().verify(stream.certificate(), Role.OWNER, Instant.ofEpochMilli(now));
      return signed.isSignedBy(owner.keys()) ? Optional.empty() : Optional.of(Rejection.FORGED);
    } catch (UntrustedException e) {
      return Optional.of(Rejection.UNTRUSTED_CERTIFICATE);
    }
  }

  private Optional<Rejection> apply(
      SignedCommand signed, Annotation stream, StorageCommand command, long now) {
    String id = stream.stream();
    if (command instanceof StorageCommand.Grant grant) {
      if (!GrantTerms.hash(signed.sealedKeys()).equals(grant.terms().keysHash())) {
        return Optional.of(Rejection.FORGED);
      }
      if (2 * signed.encoded().length() + signed.sealedKeys().length() > MAX_GRANT_BYTES) {
        return Optional.of(Rejection.TOO_LARGE);
      }
      return grants.put(id, grant.terms(), signed)
          ? Optional.empty()
          : Optional.of(Rejection.FLOOD);
    } else if (command instanceof StorageCommand.Revoke revoke
        && revoke.id().length() == GrantTerms.ID_LENGTH) {
      grants.remove(id, revoke.grantee(), revoke.id());
    } else if (command instanceof StorageCommand.RevokeOthers others) {
      Set<Bytes> kept = Set.copyOf(others.kept());
      long version = signed.body().version();
      grants.removeIf(
          id,
          each -> !kept.contains(each.terms().id()) && each.signed().body().version() < version);
    } else if (command instanceof StorageCommand.Envelopes some && isWellFormed(some)) {
      some.envelopes().forEach(envelope -> envelopes.put(id, some.resolution(), envelope));
    } else if (command instanceof StorageCommand.Delete delete) {
      return lifecycle.delete(id, delete.range()) ? Optional.empty() : Optional.of(Rejection.FLOOD);
    } else if (command instanceof StorageCommand.RollUp roll
        && stream.skipTicks() % roll.resolution() == 0) {
      if (!lifecycle.hasRoom(id)) {
        return Optional.of(Rejection.FLOOD);
      }
      lifecycle.rollUp(id, roll.range(), roll.resolution());
    } else if (command instanceof StorageCommand.Retention keep
        && stream.skipTicks() % keep.resolution() == 0) {
      lifecycle.keep(stream, keep, now);
    } else {
      return Optional.of(Rejection.MALFORMED);
    }
    return Optional.empty();
  }

  private static boolean isWellFormed(StorageCommand.Envelopes some) {
    return some.envelopes().stream()
        .allMatch(
            each ->
                each.tick() >= 0
                    && each.tick() < TickRange.END
                    && each.sealed().length() + each.column().length() <= MAX_ENVELOPE_BYTES);
  }
}
