package io.zeph.cli.internal.identity;

import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.Issuer;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.text.Names;
import java.math.BigInteger;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An issuer and its records. A certificate is stored before it is handed out, so that it can always
 * be revoked.
 */
final class IssuerFolder {
  /** Lets a party whose clock is a little behind accept a new certificate. */
  private static final Duration CLOCK_SKEW = Duration.ofMinutes(5);

  private final Path folder;
  private final Issuer issuer;
  private final Clock clock;
  private final CertificateFolder issued;
  private final CertificateFolder revoked;

  private IssuerFolder(Path folder, Issuer issuer, Clock clock) {
    this.folder = folder;
    this.issuer = issuer;
    this.clock = clock;
    issued =
        new CertificateFolder(folder, "issued", party -> party.role().label() + " " + party.name());
    revoked = new CertificateFolder(folder, "revoked", party -> party.keys().id().hex());
  }

  static IssuerFolder create(
      Path folder, String name, Duration life, Clock clock, SecureRandom random) {
    Instant now = clock.instant();
    Issuer issuer =
        Issuer.create(Names.require("issuer", name), now.minus(CLOCK_SKEW), now.plus(life), random);
    SmallFiles.requireAbsent(folder.resolve("issuer.crt"));
    SmallFiles.create(folder.resolve("issuer.key"), issuer.toPem(), SmallFiles.Readers.OWNER);
    SmallFiles.create(
        folder.resolve("issuer.crt"),
        Pem.encodeCertificate(issuer.certificate()),
        SmallFiles.Readers.EVERYONE);
    return new IssuerFolder(folder, issuer, clock);
  }

  static IssuerFolder open(Path folder, Clock clock, SecureRandom random) {
    Issuer issuer =
        SmallFiles.parse(folder.resolve("issuer.key"), pem -> Issuer.fromPem(pem, random));
    return new IssuerFolder(folder, issuer, clock);
  }

  /**
   * Answers a request, if it is for the party whom the issuer's operator has checked.
   *
   * @throws IllegalArgumentException if it is not
   */
  Bytes issue(String request, Role role, String name, Duration life) {
    return issue(request, role, name, life, null);
  }

  /** The same for an owner who is moving, and whose {@code replaced} keys stay valid meanwhile. */
  Bytes issue(
      String request, Role role, String name, Duration life, @Nullable PublicKeys replaced) {
    Instant now = clock.instant();
    Identity party =
        Trust.parseUnverified(issuer.issue(request, role, now.minus(CLOCK_SKEW), now.plus(life)));
    if (!party.name().equals(Names.require(role.label(), name))) {
      throw new IllegalArgumentException(
          "the request is for the name " + party.name() + ", not " + name);
    }
    return locked(() -> record(party, replaced));
  }

  /** Certifies the same keys again, even after expiry, unless they are revoked. */
  Bytes renew(Identity old, Duration life) {
    Instant now = clock.instant();
    return locked(
        () -> {
          if (!issued.like(old).contains(old)) {
            throw new IllegalArgumentException(
                "the issuer in " + folder + " did not issue this certificate");
          }
          return record(
              Trust.parseUnverified(
                  issuer.issue(
                      old.role(), old.name(), old.keys(), now.minus(CLOCK_SKEW), now.plus(life))),
              null);
        });
  }

  /**
   * Revokes every certificate of a party, since a renewal leaves the earlier ones valid.
   *
   * @param kept a certificate whose keys are spared
   */
  int revoke(Role role, String name, @Nullable Identity kept) {
    return locked(
        () -> {
          List<Identity> held = certificatesOf(role, name);
          if (held.isEmpty()) {
            throw new InvalidInputException(
                folder + ": no " + role.label() + " named " + name + " has a certificate");
          }
          if (kept != null && (!held.contains(kept) || !revoked.like(kept).isEmpty())) {
            throw new InvalidInputException(
                "the certificate to keep is revoked, or not one that "
                    + name
                    + " has from "
                    + folder);
          }
          List<Identity> ended =
              held.stream()
                  .filter(each -> kept == null || !each.keys().equals(kept.keys()))
                  .toList();
          ended.forEach(revoked::store);
          return ended.size();
        });
  }

  /** Writes the revocation list anew, and returns its place. */
  Path publishRevocations(Duration life) {
    Path file = folder.resolve("issuer.crl");
    return locked(
        () -> {
          Instant now = clock.instant();
          List<BigInteger> serials = revoked.all().stream().map(Identity::serial).toList();
          Bytes list = issuer.revocationList(serials, now, now.plus(life));
          SmallFiles.replace(file, Pem.encodeCrl(list), SmallFiles.Readers.EVERYONE);
          return file;
        });
  }

  private Bytes record(Identity party, @Nullable PublicKeys replaced) {
    if (!revoked.like(party).isEmpty()) {
      throw new IllegalArgumentException("these keys are revoked; the party needs new ones");
    }
    for (Identity other : issued.like(party)) {
      if (!other.keys().equals(party.keys())
          && !other.keys().equals(replaced)
          && other.notAfter().isAfter(clock.instant())
          && !revoked.like(other).contains(other)) {
        throw new IllegalArgumentException(
            party.name() + " has a valid certificate for other keys; revoke that first");
      }
    }
    issued.store(party);
    return party.certificate();
  }

  private List<Identity> certificatesOf(Role role, String name) {
    // A revocation must miss none, so it does not rely on the index.
    return issued.all().stream()
        .filter(party -> party.role() == role && party.name().equals(name))
        .toList();
  }

  static Identity readCertificate(Path file) {
    return SmallFiles.parse(file, IssuerFolder::parseCertificate);
  }

  static Identity parseCertificate(String pem) {
    return Trust.parseUnverified(Pem.decodeCertificate(pem));
  }

  private <T> T locked(Supplier<T> change) {
    return SmallFiles.locked(folder.resolve("issuer.lock"), change);
  }
}
