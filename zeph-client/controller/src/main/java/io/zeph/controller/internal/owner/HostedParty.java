package io.zeph.controller.internal.owner;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.mask.PairSecrets;
import io.zeph.crypto.internal.mask.TrusteeKey;
import io.zeph.party.internal.plan.AgreementStore;
import io.zeph.shared.internal.message.Channel;
import io.zeph.shared.internal.plan.Committee;
import java.util.HashMap;
import java.util.Map;

/**
 * A key pair under which this host takes part in plans. It is either one that owners have delegated
 * to, or an owner's own. Thread-safe.
 */
public final class HostedParty {

  /** The service and a full committee of trustees, twice over. */
  private static final int MAX_AGREEMENTS = 2 * (1 + Committee.MAX_TRUSTEES);

  private final PrivateKeys keys;
  private final Bytes id;
  private final PairSecrets pairSecrets;
  private final boolean shared;
  private final Map<PublicKeys, Secret> agreements = new HashMap<>(2);

  HostedParty(PrivateKeys keys, boolean shared) {
    this.keys = keys;
    this.id = keys.publicKeys().id();
    this.pairSecrets = new PairSecrets(keys);
    this.shared = shared;
  }

  public Bytes id() {
    return id;
  }

  public PublicKeys publicKeys() {
    return keys.publicKeys();
  }

  /** False if it is an owner who acts for itself. */
  public boolean isShared() {
    return shared;
  }

  @SuppressWarnings("ReferenceEquality") // There is one object for each party.
  public boolean actsFor(HostedOwner owner) {
    return shared ? owner.group().party() == this : owner.id().equals(id);
  }

  public PairSecrets pairSecrets() {
    return pairSecrets;
  }

  /** The key of one plan's messages to and from the host's one service. */
  public MacKey channel(Identity service, Bytes plan) {
    return MacKey.of(Channel.key(agreement(service.keys()), plan, id));
  }

  public TrusteeKey trusteeKey(PublicKeys trustee, Bytes plan) {
    return new TrusteeKey(agreement(trustee), plan, keys.publicKeys(), trustee);
  }

  public void saveAgreements(AgreementStore store) {
    store.save(keys, pairSecrets);
  }

  void restoreAgreements(AgreementStore store) {
    store.restore(keys, pairSecrets);
  }

  private synchronized Secret agreement(PublicKeys party) {
    if (agreements.size() > MAX_AGREEMENTS) {
      agreements.clear();
    }
    return agreements.computeIfAbsent(party, keys::agree);
  }
}
