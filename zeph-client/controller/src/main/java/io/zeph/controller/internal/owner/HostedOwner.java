package io.zeph.controller.internal.owner;

import io.zeph.controller.internal.budget.Account;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.identity.UntrustedException;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.internal.message.Delegation;
import io.zeph.shared.internal.plan.AttributeBudget;
import io.zeph.shared.internal.plan.Window;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One owner on this host: its keys, its streams and what it has released. */
public final class HostedOwner {

  private final String name;
  private final PrivateKeys keys;
  private final Bytes id;
  private final Account account;
  private final OwnerGroup group;
  private final Map<String, OwnedStream> streams = new TreeMap<>();
  private @Nullable Bytes certificate;
  private @Nullable HostedParty asParty;
  private @Nullable Identity verified;

  HostedOwner(
      String name,
      PrivateKeys keys,
      @Nullable Bytes certificate,
      long restoredAt,
      OwnerGroup group) {
    this.name = name;
    this.keys = keys;
    this.id = keys.publicKeys().id();
    this.certificate = certificate;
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

  public @Nullable Bytes certificate() {
    return certificate;
  }

  public Account account() {
    return account;
  }

  public @Nullable OwnedStream stream(String stream) {
    return streams.get(stream);
  }

  public Collection<OwnedStream> streams() {
    return Collections.unmodifiableCollection(streams.values());
  }

  /**
   * Whether a light server accounts for this budget during some of a period, and may have spent all
   * of it.
   */
  public boolean hasLeased(AttributeBudget budget, Window period) {
    return streams.values().stream()
        .flatMap(each -> each.state().leasesOf(budget).stream())
        .anyMatch(lease -> lease.time().overlaps(period));
  }

  public String certificateRequest() {
    return keys.certificateRequestPem(Role.OWNER, name);
  }

  /**
   * Whether its certificate holds now. The signature is checked once, however many owners a host
   * has.
   */
  public boolean isCertified(PartyContext context) {
    if (verified == null && certificate != null) {
      try {
        verified = context.verify(certificate, Role.OWNER);
      } catch (UntrustedException e) {
        return false;
      }
    }
    return verified != null && context.isCurrent(verified);
  }

  /** The last instant of its certificate, once {@link #isCertified} has accepted that. */
  public long certifiedUntil() {
    return verified == null ? Long.MAX_VALUE : verified.notAfter().toEpochMilli();
  }

  public Bytes sign(String label, Bytes message) {
    return keys.sign(label, message);
  }

  PrivateKeys keys() {
    return keys;
  }

  void setCertificate(Bytes der) {
    certificate = der;
    verified = null;
  }

  void add(OwnedStream stream) {
    streams.put(stream.name(), stream);
  }

  OwnerGroup group() {
    return group;
  }

  synchronized HostedParty asParty() {
    if (asParty == null) {
      asParty = new HostedParty(keys, false);
    }
    return asParty;
  }

  /** Null while it acts for itself. It needs a certificate. */
  @Nullable Delegation delegation(String deployment) {
    return group.delegates()
        ? Delegation.signed(
            deployment,
            verified == null
                ? Trust.parseUnverified(Objects.requireNonNull(certificate))
                : verified,
            keys,
            group.party().publicKeys())
        : null;
  }

  /** The id of the party that its annotations name. */
  Bytes partyId() {
    return group.delegates() ? group.party().id() : id;
  }
}
