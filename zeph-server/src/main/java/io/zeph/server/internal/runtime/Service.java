package io.zeph.server.internal.runtime;

import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.identity.WeakKeyException;
import io.zeph.shared.internal.message.Topics;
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
  private final Counters counters = new Counters();
  private final QueryCache queries = new QueryCache();
  private final Map<PublicKeys, Secret> agreements = Lru.synchronizedMap(MAX_AGREEMENTS);

  public Service(
      Topics topics,
      Partitions partitions,
      String name,
      PrivateKeys keys,
      Supplier<Trust> trust,
      Timing timing) {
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

  public Timing timing() {
    return timing;
  }

  public Counters counters() {
    return counters;
  }

  public QueryCache queries() {
    return queries;
  }

  /** The X25519 secret with a controller. Throws {@link WeakKeyException} for a useless key. */
  public Secret agreement(PublicKeys controller) {
    return agreements.computeIfAbsent(controller, keys::agree);
  }
}
