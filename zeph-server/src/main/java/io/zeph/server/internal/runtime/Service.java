package io.zeph.server.internal.runtime;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.identity.UntrustedException;
import io.zeph.crypto.internal.identity.WeakKeyException;
import io.zeph.shared.internal.message.Topics;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** What all the machines of one transformer process share. It is thread-safe. */
public final class Service {
  private static final int MAX_AGREEMENTS = 200_000;

  private final Topics topics;
  private final Partitions partitions;
  private final String name;
  private final PrivateKeys keys;
  private final Supplier<Trust> trust;
  private final Timing timing;
  private final Supplier<List<Bytes>> trustees;
  private final Counters counters = new Counters();
  private final QueryCache queries = new QueryCache();
  private final Map<PublicKeys, Secret> agreements = Lru.synchronizedMap(MAX_AGREEMENTS);

  public Service(
      Topics topics,
      Partitions partitions,
      String name,
      PrivateKeys keys,
      Supplier<Trust> trust,
      Timing timing,
      Supplier<List<Bytes>> trustees) {
    this.trustees = trustees;
    this.topics = topics;
    this.partitions = partitions;
    this.name = name;
    this.keys = keys;
    this.trust = trust;
    this.timing = timing;
  }

  public Topics topics() {
    return topics;
  }

  public Partitions partitions() {
    return partitions;
  }

  public String name() {
    return name;
  }

  public PrivateKeys keys() {
    return keys;
  }

  public Trust trust() {
    return trust.get();
  }

  /** The trustees that the operator works with, as far as their certificates hold at a time. */
  public List<Identity> trustees(long now) {
    Map<Bytes, Identity> byKey = new LinkedHashMap<>();
    for (Bytes certificate : trustees.get()) {
      try {
        Identity trustee = trust().verify(certificate, Role.TRUSTEE, Instant.ofEpochMilli(now));
        // A renewal has the same key, and a plan must not list one twice.
        byKey.putIfAbsent(trustee.keys().agreement(), trustee);
      } catch (UntrustedException e) {
        // Owners who trust no other are left out, and EXPLAIN says so.
      }
    }
    return List.copyOf(byKey.values());
  }

  public Timing timing() {
    return timing;
  }

  public Counters counters() {
    return counters;
  }

  public QueryCache queries() {
    return queries;
  }

  /** The X25519 secret with another party. Throws {@link WeakKeyException} for a useless key. */
  public Secret agreement(PublicKeys party) {
    return agreements.computeIfAbsent(party, keys::agree);
  }
}
