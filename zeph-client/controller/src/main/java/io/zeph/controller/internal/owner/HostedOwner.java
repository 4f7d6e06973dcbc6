package io.zeph.controller.internal.owner;

import io.zeph.controller.internal.budget.Account;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.UntrustedException;
import io.zeph.crypto.internal.mask.PairSecrets;
import io.zeph.crypto.internal.mask.TrusteeKey;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.internal.message.Channel;
import io.zeph.shared.internal.plan.AttributeBudget;
import io.zeph.shared.internal.plan.Committee;
import io.zeph.shared.internal.plan.Window;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One owner on this host: its controller's keys, its streams and what it has released. */
public final class HostedOwner {
  /** The service and a full committee of trustees, twice over. */
  private static final int MAX_AGREEMENTS = 2 * (1 + Committee.MAX_TRUSTEES);

  private final String name;
  private final PrivateKeys keys;
  private final Bytes id;
  private final Account account;
  private final PairSecrets pairSecrets;
  private final Map<String, OwnedStream> streams = new TreeMap<>();
  private @Nullable Bytes certificate;
  private final Map<PublicKeys, Secret> agreements = new HashMap<>(2);
  private @Nullable Identity verified;

  HostedOwner(String name, PrivateKeys keys, @Nullable Bytes certificate, long restoredAt) {
    this.name = name;
    this.keys = keys;
    this.id = keys.publicKeys().id();
    this.certificate = certificate;
    this.account = new Account(restoredAt);
    this.pairSecrets = new PairSecrets(keys);
  }

  public String name() {
    return name;
  }

  /** The controller's id. */
  public Bytes id() {
    return id;
  }

  public @Nullable Bytes certificate() {
    return certificate;
  }

  public Account account() {
    return account;
  }

  public PairSecrets pairSecrets() {
    return pairSecrets;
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

  /** The key of one plan's messages to and from the host's one service. */
  public MacKey channel(Identity service, Bytes plan) {
    return MacKey.of(Channel.key(agreement(service.keys()), plan, id));
  }

  public TrusteeKey trusteeKey(PublicKeys trustee, Bytes plan) {
    return new TrusteeKey(agreement(trustee), plan, keys.publicKeys(), trustee);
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

  private Secret agreement(PublicKeys party) {
    if (agreements.size() > MAX_AGREEMENTS) {
      agreements.clear();
    }
    return agreements.computeIfAbsent(party, keys::agree);
  }
}
