package io.zeph.crypto.internal.mask;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Kdf;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.engine.Backend;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * One party's key agreements, kept across plans. A peer that was in none of the last 32 plans is
 * forgotten. Thread-safe. Maskers run on the engine of the private keys.
 */
public final class PairSecrets {
  static final int REMEMBERED_PLANS = 32;

  private final PrivateKeys self;
  private final SecretTable table = new SecretTable();
  private int plans;
  private boolean unsaved;

  public PairSecrets(PrivateKeys self) {
    this.self = self;
  }

  /**
   * Prepares the masks of one plan.
   *
   * @param controllers the plan's distinct controllers, this one included, in an order that all of
   *     them share
   */
  public Masker masker(PairScope scope, List<PublicKeys> controllers) {
    List<PublicKeys> parties = List.copyOf(controllers);
    int position = parties.indexOf(self.publicKeys());
    if (position < 0) {
      throw new IllegalArgumentException("this controller is not among the plan's controllers");
    }
    if (new HashSet<>(parties).size() != parties.size()) {
      throw new IllegalArgumentException("the plan lists a controller twice");
    }
    Map<Bytes, Secret> secrets = secrets(parties);

    byte[] own = describe(self.publicKeys());
    byte[] pairKeys = new byte[parties.size() * Backend.AES_KEY_LENGTH];
    Map<Integer, PublicKeys> weak = new HashMap<>();
    for (int i = 0; i < parties.size(); i++) {
      if (i == position) {
        continue;
      }
      Secret secret = secrets.get(parties.get(i).agreement());
      if (secret == null) {
        weak.put(i, parties.get(i));
        continue;
      }
      byte[] peer = describe(parties.get(i));
      byte[] key =
          i < position ? pairKey(secret, scope, peer, own) : pairKey(secret, scope, own, peer);
      System.arraycopy(key, 0, pairKeys, i * key.length, key.length);
    }
    Backend.Masks masks = self.engine().backend().masks(pairKeys, position);
    Arrays.fill(pairKeys, (byte) 0);
    return new Masker(masks, parties.size(), position, weak);
  }

  /** All secrets, for encrypted storage, if there is a new one since the last call. */
  public synchronized Optional<byte[]> takeUnsaved() {
    Optional<byte[]> rows = unsaved ? Optional.of(table.export()) : Optional.empty();
    unsaved = false;
    return rows;
  }

  /** Takes what {@link #takeUnsaved} returned. */
  public synchronized void restore(byte[] saved) {
    table.restore(saved, plans);
  }

  /** The number of peers whose secret is kept. */
  public synchronized int size() {
    return table.size();
  }

  /** The secrets by agreement key. Weak keys have none. */
  public synchronized Map<Bytes, Secret> secrets(List<PublicKeys> parties) {
    plans++;
    Map<Bytes, Secret> secrets = new HashMap<>();
    List<PublicKeys> unknown = new ArrayList<>();
    for (PublicKeys party : parties) {
      Secret known = table.use(party.agreement(), plans);
      if (known != null) {
        secrets.put(party.agreement(), known);
      } else if (!party.equals(self.publicKeys())) {
        unknown.add(party);
      }
    }
    SortedMap<Bytes, Secret> added = new TreeMap<>();
    List<Optional<Secret>> agreed = self.tryAgreeAll(unknown);
    for (int i = 0; i < unknown.size(); i++) {
      Bytes key = unknown.get(i).agreement();
      agreed.get(i).ifPresent(secret -> added.put(key, secret));
    }
    table.update(added, plans, REMEMBERED_PLANS);
    secrets.putAll(added);
    unsaved |= !added.isEmpty();
    return secrets;
  }

  private static byte[] pairKey(Secret secret, PairScope scope, byte[] earlier, byte[] later) {
    return Kdf.derive(
            secret,
            scope.label(),
            Backend.AES_KEY_LENGTH,
            scope.context().toArray(),
            earlier,
            later)
        .expose();
  }

  static byte[] describe(PublicKeys party) {
    return org.bouncycastle.util.Arrays.concatenate(
        party.id().toArray(), party.signing().toArray(), party.agreement().toArray());
  }
}
