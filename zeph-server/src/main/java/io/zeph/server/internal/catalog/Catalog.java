package io.zeph.server.internal.catalog;

import com.github.benmanes.caffeine.cache.Interner;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.server.internal.runtime.Caches;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.Delegation;
import io.zeph.shared.internal.message.KeyReceipt;
import io.zeph.shared.internal.message.Registrant;
import io.zeph.shared.internal.message.Registration;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.report.ReportTerms;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaDefaults;
import io.zeph.shared.internal.schema.SchemaParser;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The schemas, streams and queries of a deployment, in memory. It is not thread-safe. */
public final class Catalog {
  private static final int DISTINCT_VALUES = 4096;

  /**
   * A server has the policy manager's catalog and its API's, which hold one copy of each stream.
   */
  private static final Interner<CatalogStream> STREAMS = Interner.newWeakInterner();

  public record Versioned(Schema schema, int version) {}

  private final SortedMap<String, Versioned> schemas = new TreeMap<>();
  private final Map<String, CatalogStream> streams = new HashMap<>();
  private final Map<String, SortedMap<String, CatalogStream>> streamsBySchema = new HashMap<>();
  private final Map<String, Integer> streamsByOwner = new HashMap<>();
  private final SortedMap<String, CatalogEntry.Query> queries = new TreeMap<>();
  private final Map<String, NavigableMap<Long, CatalogEntry.Ended>> ended = new HashMap<>();
  private final Map<String, CatalogEntry.CaughtUp> caughtUp = new HashMap<>();
  private final Map<String, Long> erasures = new HashMap<>();
  private final Map<Long, CatalogEntry.Origin> origins = new HashMap<>();

  private final Map<String, List<KeyReceipt>> receipts = new HashMap<>();

  // Most streams repeat a few policies and layouts, which are then held once.
  private final Map<Policy, Policy> policies = Caches.map(DISTINCT_VALUES);
  private final Map<CatalogStream.Equipment, CatalogStream.Equipment> equipment =
      Caches.map(DISTINCT_VALUES);

  private final Map<PublicKeys, PublicKeys> parties = Caches.map(DISTINCT_VALUES);
  private final Map<Map<String, String>, Map<String, String>> metadata =
      Caches.map(DISTINCT_VALUES);
  private final Map<List<CatalogStream.Device>, List<CatalogStream.Device>> devices =
      Caches.map(DISTINCT_VALUES);
  private final Map<ReportTerms, ReportTerms> terms = Caches.map(DISTINCT_VALUES);

  /** A copy that later entries do not change, so that many threads can read it. */
  public Catalog snapshot() {
    Catalog copy = new Catalog();
    copy.schemas.putAll(schemas);
    copy.streams.putAll(streams);
    streamsBySchema.forEach((name, some) -> copy.streamsBySchema.put(name, new TreeMap<>(some)));
    copy.streamsByOwner.putAll(streamsByOwner);
    copy.queries.putAll(queries);
    ended.forEach((name, some) -> copy.ended.put(name, new TreeMap<>(some)));
    copy.caughtUp.putAll(caughtUp);
    copy.erasures.putAll(erasures);
    copy.origins.putAll(origins);
    copy.receipts.putAll(receipts);
    return copy;
  }

  public void apply(CatalogEntry entry) {
    if (entry instanceof CatalogEntry.SchemaText text) {
      schemas.put(
          CatalogEntry.fold(text.name()),
          new Versioned(SchemaParser.parse(text.name(), text.yaml()), text.version()));
    } else if (entry instanceof CatalogEntry.Enrolled enrolled) {
      Annotation annotation = enrolled.signed().annotation();
      // A shard has verified the certificate, and each controller will again.
      add(annotation, Trust.parseUnverified(annotation.certificate()));
    } else if (entry instanceof CatalogEntry.Query query) {
      queries.put(CatalogEntry.fold(query.name()), query);
    } else if (entry instanceof CatalogEntry.Ended over) {
      ended
          .computeIfAbsent(CatalogEntry.fold(over.query().name()), unused -> new TreeMap<>())
          .put(over.query().launch(), over);
    } else if (entry instanceof CatalogEntry.CaughtUp progress) {
      caughtUp.put(CatalogEntry.fold(progress.name()), progress);
    } else if (entry instanceof CatalogEntry.Origin origin) {
      origins.put(origin.launch(), origin);
    } else if (entry instanceof CatalogEntry.Erasures erased) {
      erasures.put(CatalogEntry.fold(erased.schema()), erased.streams());
    } else if (entry instanceof CatalogEntry.Receipts answered) {
      receipts.put(answered.stream(), answered.receipts());
    }
  }

  /** Applies a deletion. Only an erased stream is ever deleted. */
  public void remove(String key) {
    if (key.startsWith(CatalogEntry.Enrolled.PREFIX)) {
      unlist(key.substring(CatalogEntry.Enrolled.PREFIX.length()));
    } else if (key.startsWith(CatalogEntry.Receipts.PREFIX)) {
      receipts.remove(key.substring(CatalogEntry.Receipts.PREFIX.length()));
    }
  }

  public void add(Annotation annotation, Identity owner) {
    unlist(annotation.stream());
    Delegation delegation = annotation.delegation();
    CatalogStream stream =
        STREAMS.intern(
            new CatalogStream(
                annotation.stream().equals(owner.name()) ? owner.name() : annotation.stream(),
                CatalogStream.Owner.of(owner),
                delegation == null
                    ? null
                    : new Delegation(
                        parties.computeIfAbsent(delegation.party(), same -> same),
                        delegation.fromMillis(),
                        delegation.untilMillis(),
                        delegation.signature()),
                Hashes.sha256(
                        "zeph/v1/catalog-credentials",
                        owner.certificate().toArray(),
                        delegation == null ? new byte[0] : delegation.signature().toArray())
                    .asBuffer()
                    .getLong(),
                annotation.schema().intern(),
                annotation.tickMillis(),
                metadata.computeIfAbsent(annotation.metadata(), same -> same),
                annotation.formerMetadata(),
                policies.computeIfAbsent(annotation.policy(), policy -> policy),
                annotation.policySinceMillis(),
                devicesOf(annotation, owner)));
    streams.put(stream.id(), stream);
    streamsByOwner.merge(stream.owner().name(), 1, Integer::sum);
    streamsBySchema
        .computeIfAbsent(stream.schema(), unused -> new TreeMap<>())
        .put(stream.id(), stream);
  }

  public SchemaDefaults defaultsFor(String name) {
    return schema(name)
        .map(known -> SchemaDefaults.after(known.schema()))
        .orElse(SchemaDefaults.SAFE);
  }

  public Optional<Versioned> schema(String name) {
    return Optional.ofNullable(schemas.get(CatalogEntry.fold(name)));
  }

  public List<Schema> schemas() {
    return schemas.values().stream().map(Versioned::schema).toList();
  }

  public Optional<CatalogStream> stream(String id) {
    return Optional.ofNullable(streams.get(id));
  }

  /** In the order of their ids. */
  public Collection<CatalogStream> streamsOf(String schema) {
    return streamsBySchema.getOrDefault(schema, Collections.emptySortedMap()).values();
  }

  public Optional<KeyReceipt> receipt(String stream, CatalogStream.Registered registered) {
    return receipts.getOrDefault(stream, List.of()).stream()
        .filter(registered::isAnsweredBy)
        .findFirst();
  }

  public boolean hasReceipts(String stream) {
    return receipts.containsKey(stream);
  }

  public long erasedStreamsOf(String schema) {
    return erasures.getOrDefault(CatalogEntry.fold(schema), 0L);
  }

  public Set<String> streamIds() {
    return Collections.unmodifiableSet(streams.keySet());
  }

  public int streamCount() {
    return streams.size();
  }

  public int streamCount(String owner) {
    return streamsByOwner.getOrDefault(owner, 0);
  }

  public Optional<CatalogEntry.Query> query(String name) {
    return Optional.ofNullable(queries.get(CatalogEntry.fold(name)));
  }

  /** Every query that has had a name, the latest first. */
  public List<CatalogEntry.Query> launches(String name) {
    NavigableMap<Long, CatalogEntry.Query> all = new TreeMap<>();
    endedUnder(name).forEach((launch, over) -> all.put(launch, over.query()));
    query(name).ifPresent(latest -> all.put(latest.launch(), latest));
    return List.copyOf(all.descendingMap().values());
  }

  /** Every query there has been, by name and then the latest first. */
  public List<CatalogEntry.Query> launches() {
    return queries.keySet().stream().flatMap(name -> launches(name).stream()).toList();
  }

  /** Empty while a query runs, and for one that ended under release 0.1.0. */
  public Optional<CatalogEntry.Ended> endOf(CatalogEntry.Query query) {
    return Optional.ofNullable(endedUnder(query.name()).get(query.launch()));
  }

  /** Whether a query had worked off its past windows by some time. */
  public boolean hadCaughtUp(CatalogEntry.Query query, long byMillis) {
    CatalogEntry.CaughtUp known = caughtUp.get(CatalogEntry.fold(query.name()));
    return known != null && known.launch() == query.launch() && known.atMillis() <= byMillis;
  }

  /** The latest query of each name. */
  public Collection<CatalogEntry.Query> queries() {
    return queries.values();
  }

  public Optional<CatalogEntry.Origin> originOf(CatalogEntry.Query query) {
    return Optional.ofNullable(origins.get(query.launch()));
  }

  /** The launch that a query is derived from. Empty for one that asks controllers itself. */
  public Optional<CatalogEntry.Query> sourceOf(CatalogEntry.Query query) {
    return originOf(query)
        .filter(origin -> origin.sourceLaunch() != query.launch())
        .flatMap(
            origin ->
                launches(origin.sourceName()).stream()
                    .filter(each -> each.launch() == origin.sourceLaunch())
                    .findFirst());
  }

  /** Those that have plans, which a derived query has not, in the order of their launches. */
  public List<CatalogEntry.Query> running() {
    return queries.values().stream()
        .filter(query -> query.state() == CatalogEntry.State.RUNNING && sourceOf(query).isEmpty())
        .sorted(Comparator.comparingLong(CatalogEntry.Query::launch))
        .toList();
  }

  private Map<Long, CatalogEntry.Ended> endedUnder(String name) {
    return ended.getOrDefault(CatalogEntry.fold(name), Collections.emptyNavigableMap());
  }

  private void unlist(String stream) {
    CatalogStream old = streams.remove(stream);
    if (old != null) {
      Objects.requireNonNull(streamsBySchema.get(old.schema())).remove(stream);
      streamsByOwner.computeIfPresent(old.owner().name(), (name, n) -> n == 1 ? null : n - 1);
    }
  }

  private List<CatalogStream.Device> devicesOf(Annotation annotation, Identity owner) {
    List<CatalogStream.Device> own =
        annotation.epochs().stream().map(epoch -> deviceOf(annotation, owner, epoch)).toList();
    return annotation.registrations().isEmpty() ? devices.computeIfAbsent(own, same -> same) : own;
  }

  private CatalogStream.Device deviceOf(
      Annotation annotation, Identity owner, Annotation.Epoch epoch) {
    CatalogStream.Equipment sent =
        new CatalogStream.Equipment(
            epoch.slots().stream().map(Annotation.Slot::column).collect(Collectors.toSet()),
            Set.copyOf(epoch.rawAttributes()),
            epoch.perEvent(),
            epoch.provesCounts());
    Registration registration = epoch.registration();
    CatalogStream.Registered registered = null;
    if (registration != null) {
      Registrant device =
          new Registrant(
              terms.computeIfAbsent(registration.device().terms(), same -> same),
              registration.device().keyId());
      registered =
          new CatalogStream.Registered(
              Registration.context(
                  annotation.deployment(),
                  owner.name(),
                  owner.keys().id(),
                  annotation.stream(),
                  device),
              device,
              registration.lightServer(),
              registration.consent());
    }
    return new CatalogStream.Device(
        epoch.number(),
        epoch.fromTick(),
        equipment.computeIfAbsent(sent, same -> same),
        registered);
  }
}
