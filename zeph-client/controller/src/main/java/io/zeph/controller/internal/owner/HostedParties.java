package io.zeph.controller.internal.owner;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Kdf;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** All parties of a host. Any thread may {@link #find} one. */
public final class HostedParties {
  private static final int SEED_LENGTH = 32;

  private final Secret root;
  private final int count;
  private final Map<Integer, OwnerGroup> groups = new HashMap<>();
  private final Map<Bytes, HostedParty> shared = new ConcurrentHashMap<>();
  private final Map<Bytes, HostedOwner> owners = new ConcurrentHashMap<>();

  /**
   * @param root the secret from which the shared parties' keys derive
   * @param count how many parties new owners are dealt out to
   */
  HostedParties(Secret root, int count) {
    this.root = root;
    this.count = count;
  }

  /** An owner can always act for itself too, as it must in plans from before its delegation. */
  public @Nullable HostedParty find(Bytes id) {
    HostedParty party = shared.get(id);
    HostedOwner owner = party == null ? owners.get(id) : null;
    return owner == null ? party : owner.asParty();
  }

  /** The ids of those that new plans will name. */
  public List<Bytes> announced() {
    List<Bytes> ids = new ArrayList<>();
    for (OwnerGroup group : groups.values()) {
      HostedOwner only = group.only();
      if (!group.isEmpty()) {
        ids.add(only == null ? group.party().id() : only.id());
      }
    }
    return ids;
  }

  /** Changes with the keys of the shared parties, and shows nothing of them. */
  public String fingerprint() {
    return Bytes.wrap(Kdf.derive(root, "zeph/v1/party-fingerprint", PublicKeys.ID_LENGTH).expose())
        .hex();
  }

  @Nullable HostedOwner owner(Bytes id) {
    return owners.get(id);
  }

  /** The group of a new owner. */
  OwnerGroup next() {
    int number = owners.size() % count;
    while (owners.size() < count && !group(number).isEmpty()) {
      number = (number + 1) % count;
    }
    return group(number);
  }

  OwnerGroup group(int number) {
    return groups.computeIfAbsent(
        number,
        unused -> {
          byte[] index = ByteBuffer.allocate(Integer.BYTES).putInt(number).array();
          HostedParty party =
              new HostedParty(
                  PrivateKeys.fromSeed(Kdf.derive(root, "zeph/v1/party-seed", SEED_LENGTH, index)),
                  true);
          shared.put(party.id(), party);
          return new OwnerGroup(number, party);
        });
  }

  void add(HostedOwner owner) {
    owner.group().add(owner);
    owners.put(owner.id(), owner);
  }

  void remove(HostedOwner owner) {
    owner.group().remove();
    owners.remove(owner.id());
  }
}
