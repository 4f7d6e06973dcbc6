package io.zeph.controller.internal.owner;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.identity.UntrustedException;
import io.zeph.crypto.internal.identity.WeakKeyException;
import io.zeph.party.internal.runtime.PartyContext;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The certified keys to which credentials are sealed. A key belongs to one epoch of its stream, so
 * a device that has been replaced, as after a theft, never gets its successor's credentials.
 */
final class DeviceKeys {
  private final PartyContext context;

  DeviceKeys(PartyContext context) {
    this.context = context;
  }

  /** Checks a device that is new to a stream. */
  Identity admit(Bytes certificate, String stream, List<Trust> makers) throws UntrustedException {
    Trust certifier = certifierOf(certificate, makers);
    Identity device =
        certifier.verifyOnce(certificate, Role.DEVICE, Instant.ofEpochMilli(context.now()));
    if (!device.name().equals(stream)) {
      throw new UntrustedException("the certificate's name is not the stream's id");
    }
    try {
      device.keys().seal("zeph/v1/key-probe", Bytes.EMPTY, new byte[0], context.random());
    } catch (WeakKeyException e) {
      throw new UntrustedException("nothing can be sealed to the certificate's key");
    }
    return device;
  }

  /** Checks a device that was admitted before. It may outlive its certificate, unless revoked. */
  void recheck(Identity device, List<Trust> makers) throws UntrustedException {
    if (certifierOf(device.certificate(), makers).isRevoked(device)) {
      throw new UntrustedException("the certificate is revoked");
    }
  }

  /** That of the newest device, if it has one. */
  Optional<Identity> of(OwnedStream stream) {
    return context
        .ledger()
        .query(
            "SELECT certificate FROM device_key WHERE stream = ? AND epoch = ?",
            row -> Trust.parseUnverified(Bytes.wrap(row.getBytes(1))),
            stream.name(),
            stream.state().lastEpoch())
        .stream()
        .findFirst();
  }

  void bindToNewest(OwnedStream stream, Identity device) {
    forget(stream);
    context
        .ledger()
        .update(
            "INSERT INTO device_key VALUES (?, ?, ?)",
            stream.name(),
            stream.state().lastEpoch(),
            device.certificate());
  }

  void forget(OwnedStream stream) {
    context.ledger().update("DELETE FROM device_key WHERE stream = ?", stream.name());
  }

  private Trust certifierOf(Bytes certificate, List<Trust> makers) throws UntrustedException {
    return Stream.concat(Stream.of(context.trust()), makers.stream())
        .filter(trust -> trust.signedByIssuer(certificate).isPresent())
        .findFirst()
        .orElseThrow(
            () -> new UntrustedException("neither the issuer nor a pinned maker has signed it"));
  }
}
