package io.zeph.cli.internal.identity;

import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.cli.internal.identity.IssuerRecords.Entry;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.CertificateLife;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.Issuer;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Revocations;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.text.Names;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An issuer and its rules. A certificate is stored before it is handed out, so that it can always
 * be revoked. A refusal is an {@link IllegalArgumentException}, and stores nothing. Thread-safe.
 */
final class IssuerFolder implements AutoCloseable {
  /** Lets a party whose clock is a little behind accept a new certificate. */
  private static final Duration CLOCK_SKEW = Duration.ofMinutes(5);

  /** The roles of hardware, whose certificate ties one key to one stream. */
  private static final Set<String> ONE_NAME_A_KEY = Set.of("device", "sensor");

  /** A request that is sound, but at odds with what the issuer has done before. */
  static final class ConflictException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    ConflictException(String message) {
      super(message);
    }
  }

  private final Path folder;
  private final Issuer issuer;
  private final Clock clock;
  private final IssuerRecords records;

  private IssuerFolder(Path folder, Issuer issuer, Clock clock) {
    this.folder = folder;
    this.issuer = issuer;
    this.clock = clock;
    this.records = new IssuerRecords(folder);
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

  /** Makes many changes in one write. Their certificates must not be handed out before it ends. */
  <T> T together(Supplier<T> changes) {
    return records.together(changes);
  }

  /** Answers a request, if it is for the party whom the issuer's operator has checked. */
  Bytes issue(String request, Role role, String name, Duration life) {
    return issue(request, role, name, life, null);
  }

  /** The same for an owner who is moving, and whose {@code replaced} keys stay valid meanwhile. */
  Bytes issue(
      String request, Role role, String name, Duration life, @Nullable PublicKeys replaced) {
    Identity party = draft(request, role, name, life);
    return together(() -> record(party, replaced));
  }

  /**
   * As {@link #issue}, but a party gets its last certificate again until that is due for renewal.
   */
  Bytes issueOnce(String request, Role role, String name, Duration life) {
    Identity party = draft(request, role, name, life);
    return together(() -> recordOnce(party));
  }

  /**
   * As {@link #issueOnce} for an owner who has signed in. It ties account and name for good, so
   * that no account counts as two owners, and none takes over another's name.
   */
  Bytes signUp(String request, String provider, String subject, String name, Duration life) {
    Identity party = draft(request, Role.OWNER, name, life);
    return together(
        () -> {
          Optional<String> known = records.nameOf(provider, subject);
          if (known.isPresent() && !known.get().equals(name)) {
            throw new ConflictException("the account has signed up under another name");
          }
          if (known.isEmpty() && records.hasAccount(name)) {
            throw new ConflictException("the name " + name + " is another owner's");
          }
          if (known.isEmpty() && isKnownByOtherKeysOnly(party)) {
            throw new ConflictException(
                "the name "
                    + name
                    + " was certified without an account; if this is that owner, the issuer's"
                    + " operator must certify its new keys first");
          }
          Bytes certificate = recordOnce(party);
          if (known.isEmpty()) {
            records.addAccount(provider, subject, name);
          }
          return certificate;
        });
  }

  /** Certifies the keys with which the issuer itself signs a set-up. */
  Bytes issueForSetup(String name, PublicKeys keys, Duration life) {
    Instant now = clock.instant();
    Bytes certificate = issuer.issue(Role.SETUP, name, keys, now.minus(CLOCK_SKEW), now.plus(life));
    return together(() -> record(Trust.parseUnverified(certificate), null));
  }

  /** Certifies the same keys again, even after expiry, unless they are revoked. */
  Bytes renew(Identity old, Duration life) {
    return together(() -> record(successor(old, life), null));
  }

  /** As {@link #renew}, but only once the keys' last certificate is due. Until then it is that. */
  Bytes renewIfDue(Identity old, Duration life) {
    return together(() -> recordOnce(successor(old, life)));
  }

  /**
   * Revokes every certificate of a party, since a renewal leaves the earlier ones valid.
   *
   * @param kept a certificate whose keys are spared
   */
  int revoke(Role role, String name, @Nullable Identity kept) {
    return together(
        () -> {
          List<Entry> held = records.named(role, name);
          if (held.isEmpty()) {
            throw new InvalidInputException(
                folder + ": no " + role.label() + " named " + name + " has a certificate");
          }
          if (kept != null && (!held.contains(new Entry(kept, false)) || hasRevokedKey(kept))) {
            throw new InvalidInputException(
                "the certificate to keep is revoked, or not one that "
                    + name
                    + " has from "
                    + folder);
          }
          List<Identity> ended =
              held.stream()
                  .map(Entry::party)
                  .filter(each -> kept == null || !each.keys().equals(kept.keys()))
                  .toList();
          ended.forEach(records::revoke);
          return ended.size();
        });
  }

  int revokedCount() {
    return together(records::revokedCount);
  }

  /** Writes the revocation list anew, and returns it in PEM. */
  String publishRevocations(Duration life) {
    return together(
        () -> {
          Instant now = clock.instant();
          String list =
              Pem.encodeCrl(issuer.revocationList(records.revokedSerials(), now, now.plus(life)));
          SmallFiles.replace(revocationsFile(), list, SmallFiles.Readers.EVERYONE);
          return list;
        });
  }

  Path revocationsFile() {
    return folder.resolve("issuer.crl");
  }

  /** Of the issuer's own certificate. */
  Instant expiry() {
    return Trust.of(issuer.certificate()).issuerExpiry();
  }

  @Override
  public void close() {
    records.close();
  }

  static Identity readCertificate(Path file) {
    return SmallFiles.parse(file, IssuerFolder::parseCertificate);
  }

  static Identity parseCertificate(String pem) {
    return Trust.parseUnverified(Pem.decodeCertificate(pem));
  }

  private Identity draft(String request, Role role, String name, Duration life) {
    if (role == Role.SETUP) {
      throw new IllegalArgumentException(
          "whoever has this role could forge proofs, so only zeph issuer setup gives it");
    }
    Instant now = clock.instant();
    Identity party =
        Trust.parseUnverified(issuer.issue(request, role, now.minus(CLOCK_SKEW), now.plus(life)));
    if (!party.name().equals(Names.require(role.label(), name))) {
      throw new IllegalArgumentException(
          "the request is for the name " + party.name() + ", not " + name);
    }
    return party;
  }

  private Identity successor(Identity old, Duration life) {
    if (records.named(old.role(), old.name()).stream().map(Entry::party).noneMatch(old::equals)) {
      throw new IllegalArgumentException("this issuer did not issue this certificate");
    }
    Instant now = clock.instant();
    return Trust.parseUnverified(
        issuer.issue(old.role(), old.name(), old.keys(), now.minus(CLOCK_SKEW), now.plus(life)));
  }

  private Bytes recordOnce(Identity party) {
    return records.named(party.role(), party.name()).stream()
        .map(Entry::party)
        .filter(held -> held.keys().equals(party.keys()))
        .max(Comparator.comparing(Identity::notAfter))
        .filter(
            last -> !new CertificateLife(last).isDueForRenewal(clock.instant(), Revocations.NONE))
        .filter(last -> !hasRevokedKey(last))
        .map(Identity::certificate)
        .orElseGet(() -> record(party, null));
  }

  private Bytes record(Identity party, @Nullable PublicKeys replaced) {
    for (Entry other : records.withSigningKeyOf(party)) {
      if (other.revoked()) {
        throw new ConflictException("these keys are revoked; the party needs new ones");
      }
      if (ONE_NAME_A_KEY.contains(party.role().label())
          && other.party().role() == party.role()
          && !other.party().name().equals(party.name())) {
        throw new ConflictException(
            "this key is certified for the stream " + other.party().name() + " already");
      }
    }
    for (Entry other : records.named(party.role(), party.name())) {
      PublicKeys keys = other.party().keys();
      if (!keys.equals(party.keys())
          && !keys.equals(replaced)
          && other.party().notAfter().isAfter(clock.instant())
          && !other.revoked()) {
        throw new ConflictException(
            party.name() + " has a valid certificate for other keys; revoke that first");
      }
    }
    records.add(party);
    return party.certificate();
  }

  private boolean hasRevokedKey(Identity party) {
    return records.withSigningKeyOf(party).stream().anyMatch(Entry::revoked);
  }

  /** Revoked and expired certificates count: their end does not say whose the name is. */
  private boolean isKnownByOtherKeysOnly(Identity party) {
    List<Entry> held = records.named(party.role(), party.name());
    return !held.isEmpty()
        && held.stream().noneMatch(each -> each.party().keys().equals(party.keys()));
  }
}
