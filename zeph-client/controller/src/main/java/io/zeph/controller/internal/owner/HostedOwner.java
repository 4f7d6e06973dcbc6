package io.zeph.controller.internal.owner;

import io.zeph.controller.internal.budget.Account;
import io.zeph.controller.internal.budget.ByStream;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.CertificateLife;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.internal.message.Delegation;
import io.zeph.shared.internal.plan.AttributeBudget;
import io.zeph.shared.internal.plan.Window;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One owner on this host: its keys, its streams and what it has released. A host has very many, so
 * public keys are derived, and the certificate is read, when they are needed.
 */
public final class HostedOwner {

  private final String name;
  private final Secret seed;
  private final Bytes id;
  private final Account account;
  private final OwnerGroup group;

  private final ByStream<OwnedStream> streams = new ByStream<>(OwnedStream::name);

  private @Nullable HostedParty asParty;

  /** Null unless it has a certificate that the issuer signed. */
  private @Nullable CertificateLife validity;

  HostedOwner(String name, Secret seed, Bytes id, long restoredAt, OwnerGroup group) {
    this.name = name;
    this.seed = seed;
    this.id = id;
    this.account = new Account(restoredAt);
    this.group = group;
  }

  public String name() {
    return name;
  }

  /** The id of its keys. */
  public Bytes id() {
    return id;
  }

  public @Nullable Bytes certificate(Ledger ledger) {
    List<byte[]> found =
        ledger.query(
            "SELECT certificate FROM owner WHERE name = ? AND certificate IS NOT NULL",
            row -> row.getBytes(1),
            name);
    return found.isEmpty() ? null : Bytes.wrap(found.get(0));
  }

  public Account account() {
    return account;
  }

  public @Nullable OwnedStream stream(String stream) {
    return streams.of(stream).stream().findFirst().orElse(null);
  }

  public Collection<OwnedStream> streams() {
    return streams;
  }

  /**
   * Whether a light server accounts for this budget during some of a period, and may have spent all
   * of it.
   */
  public boolean hasLeased(AttributeBudget budget, Window period) {
    for (OwnedStream stream : streams) {
      for (StreamState.Lease lease : stream.state().leasesOf(budget)) {
        if (lease.time().overlaps(period)) {
          return true;
        }
      }
    }
    return false;
  }

  public String certificateRequest() {
    return keys().certificateRequestPem(Role.OWNER, name);
  }

  /** Whether its certificate holds now. */
  public boolean isCertified(PartyContext context) {
    return validity != null && context.isCurrent(validity);
  }

  public boolean isDueForRenewal(PartyContext context) {
    return validity != null
        && validity.isDueForRenewal(
            Instant.ofEpochMilli(context.now()), context.trust().revocations());
  }

  /** The last instant of its certificate, if the issuer has signed that. */
  public long certifiedUntil() {
    return validity == null ? Long.MAX_VALUE : validity.untilMillis();
  }

  public Bytes sign(String label, Bytes message) {
    return keys().sign(label, message);
  }

  PrivateKeys keys() {
    return PrivateKeys.fromSeed(seed);
  }

  Secret seed() {
    return seed;
  }

  void setVerified(Identity identity) {
    validity = new CertificateLife(identity);
  }

  void add(OwnedStream stream) {
    streams.insert(stream);
  }

  OwnerGroup group() {
    return group;
  }

  synchronized HostedParty asParty() {
    if (asParty == null) {
      asParty = new HostedParty(keys(), false);
    }
    return asParty;
  }

  /** Null while it acts for itself. */
  @Nullable Delegation delegation(String deployment, Bytes certificate) {
    return group.delegates()
        ? Delegation.signed(
            deployment, Trust.parseUnverified(certificate), keys(), group.party().publicKeys())
        : null;
  }

  /** The id of the party that its annotations name. */
  Bytes partyId() {
    return group.delegates() ? group.party().id() : id;
  }
}
