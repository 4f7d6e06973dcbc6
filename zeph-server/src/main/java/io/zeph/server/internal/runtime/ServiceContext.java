package io.zeph.server.internal.runtime;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.RevocationList;
import io.zeph.crypto.internal.identity.Revocations;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.identity.UntrustedException;
import io.zeph.crypto.internal.identity.WeakKeyException;
import io.zeph.shared.Expiry;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.proved.FunctionShape;
import io.zeph.shared.internal.proved.ProofKeys;
import io.zeph.shared.internal.proved.Setups;
import io.zeph.shared.internal.revocation.TrustExpiries;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What all the machines of one transformer process share. It is thread-safe. */
public final class ServiceContext {
  private static final int MAX_AGREEMENTS = 200_000;

  private final Topics topics;
  private final Partitions partitions;
  private final String name;
  private final PrivateKeys keys;
  private final Bytes certificate;
  private final ProcessTrust trust;
  private final TimeLimits timing;
  private final Supplier<List<Bytes>> trustees;
  private final Setups setups;
  private final ServerCounters counters = new ServerCounters();
  private final QueryMetrics queryMetrics = new QueryMetrics();
  private final QueryCache queries = new QueryCache();
  private final Map<PublicKeys, Secret> agreements = Caches.map(MAX_AGREEMENTS);

  public ServiceContext(
      Topics topics,
      Partitions partitions,
      String name,
      PrivateKeys keys,
      Bytes certificate,
      Supplier<Trust> trust,
      TimeLimits timing,
      Supplier<List<Bytes>> trustees,
      Setups setups) {
    this.setups = setups;
    this.trustees = trustees;
    this.topics = topics;
    this.partitions = partitions;
    this.name = name;
    this.keys = keys;
    this.certificate = certificate;
    this.trust = new ProcessTrust(trust);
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

  public Bytes certificate() {
    return certificate;
  }

  public Trust trust() {
    return trust.get();
  }

  /** The lists that this instance's operator gave. */
  public Revocations configuredRevocations() {
    return trust.configured();
  }

  /** The lists that the deployment has stored, as far as this process has seen them. */
  public Revocations storedRevocations() {
    return trust.stored();
  }

  /** Empty unless the bytes are a complete list that the issuer signed. */
  public Optional<RevocationList> readRevocationList(Bytes der) {
    try {
      return Optional.of(trust().read(der));
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  /** Puts a stored list in force, and returns the one copy of it that all machines share. */
  public RevocationList learn(RevocationList list) {
    return trust.learn(list);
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

  public List<Expiry> expiries() {
    return Stream.concat(
            TrustExpiries.of(trust(), certificate, trustees.get()).stream(),
            setups.expiries().stream())
        .toList();
  }

  /** Empty if the function needs a set-up, and this instance has none that holds. */
  public Optional<ProofKeys> proofKeys(FunctionShape shape, long now) {
    return setups.find(shape, trust(), Instant.ofEpochMilli(now));
  }

  public TimeLimits timing() {
    return timing;
  }

  public ServerCounters counters() {
    return counters;
  }

  public QueryMetrics queryMetrics() {
    return queryMetrics;
  }

  public QueryCache queries() {
    return queries;
  }

  /** The X25519 secret with another party. Throws {@link WeakKeyException} for a useless key. */
  public Secret agreement(PublicKeys party) {
    return agreements.computeIfAbsent(party, keys::agree);
  }
}
