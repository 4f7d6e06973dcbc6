package io.zeph.controller.internal.owner;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.party.internal.keys.AtRestCipher;
import io.zeph.party.internal.keys.PartyKeyStore;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.ledger.LedgerException;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.text.Names;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The owners and streams of a host, in memory and in the ledger. */
public final class OwnerStore {

  private record OwnerRow(
      String name, String keyId, Bytes wrappedSeed, @Nullable Bytes certificate, long restoredAt) {}

  private record StreamRow(String name, String owner, Bytes sealed) {}

  private final PartyContext context;
  private final Ledger ledger;
  private final Suspensions suspensions;
  private final Map<String, HostedOwner> byName = new TreeMap<>();
  private final Map<Bytes, HostedOwner> byId = new HashMap<>();
  private final Map<String, OwnedStream> streams = new HashMap<>();

  /** A {@code restored} ledger may hold owners whose keys the key store has destroyed since. */
  public OwnerStore(PartyContext context, boolean restored) {
    this.context = context;
    this.ledger = context.ledger();
    readOwners(ledger).forEach(row -> load(row, restored));
    suspensions = new Suspensions(ledger);
    ledger
        .query(
            "SELECT name, owner, sealed_state FROM stream",
            row -> new StreamRow(row.getString(1), row.getString(2), Bytes.of(row.getBytes(3))))
        .forEach(this::load);
  }

  /** The seed of the earliest owner whose key is not destroyed. */
  public static Optional<Secret> oldestSeed(PartyContext context) {
    for (OwnerRow row : readOwners(context.ledger())) {
      Optional<byte[]> seed =
          context.settings().keyStore().unwrap(row.keyId(), row.wrappedSeed().toArray());
      if (seed.isPresent()) {
        return Optional.of(
            PartyKeyStore.keysFrom(seed, row.keyId(), "'" + row.name() + "'").seed());
      }
    }
    return Optional.empty();
  }

  public Secret seedOf(String keyId) {
    return Objects.requireNonNull(withId(Bytes.fromHex(keyId))).keys().seed();
  }

  public Suspensions suspensions() {
    return suspensions;
  }

  public Collection<HostedOwner> all() {
    return Collections.unmodifiableCollection(byName.values());
  }

  public @Nullable HostedOwner withId(Bytes controller) {
    return byId.get(controller);
  }

  public Optional<HostedOwner> find(String name) {
    return Optional.ofNullable(byName.get(name));
  }

  public Optional<OwnedStream> findStream(String name) {
    return Optional.ofNullable(streams.get(name));
  }

  public HostedOwner owner(String name) {
    return find(Names.require("owner", name))
        .orElseThrow(() -> new InvalidInputException("there is no owner '" + name + "'"));
  }

  public OwnedStream stream(String name) {
    return findStream(Names.require("stream", name))
        .orElseThrow(() -> new InvalidInputException("there is no stream '" + name + "'"));
  }

  public int streamCount() {
    return streams.size();
  }

  HostedOwner create(String name) {
    HostedOwner owner =
        new HostedOwner(name, PrivateKeys.generate(context.random()), null, Long.MIN_VALUE);
    String keyId = owner.id().hex();
    byte[] wrapped = context.settings().keyStore().wrap(keyId, owner.keys().seed().expose());
    ledger.update("INSERT INTO owner VALUES (?, ?, ?, NULL, NULL)", name, keyId, wrapped);
    index(owner);
    return owner;
  }

  void certify(HostedOwner owner, Bytes certificate) {
    ledger.update("UPDATE owner SET certificate = ? WHERE name = ?", certificate, owner.name());
    owner.setCertificate(certificate);
  }

  OwnedStream put(HostedOwner owner, String name, StreamState state) {
    byte[] plain = StreamState.FORMAT.encode(state);
    ledger.update(
        "INSERT OR REPLACE INTO stream VALUES (?, ?, ?)",
        name,
        owner.name(),
        AtRestCipher.seal(owner.keys().seed(), name, plain, context.random()));
    Arrays.fill(plain, (byte) 0);
    return index(owner, name, state);
  }

  void erase(HostedOwner owner) {
    OwnerRows.delete(ledger, owner.name());
    owner.streams().forEach(stream -> suspensions.lift(stream.name()));
    OwnerRows.markKeyForDestruction(ledger, owner.id().hex());
    owner.streams().forEach(stream -> streams.remove(stream.name()));
    byName.remove(owner.name());
    byId.remove(owner.id());
  }

  void scrubAfterCommit() {
    ledger.putSetting(Ledger.SCRUB, "due");
  }

  /** Completes committed erasures, also those that a crash or the key store cut short. */
  public void destroyErasedKeys() {
    List<String> doomed = ledger.query("SELECT key_id FROM doomed_key", row -> row.getString(1));
    if (!doomed.isEmpty() || ledger.setting(Ledger.SCRUB).isPresent()) {
      ledger.scrub();
      doomed.forEach(context.settings().keyStore()::destroy);
      ledger.update("DELETE FROM doomed_key");
      ledger.removeSetting(Ledger.SCRUB);
    }
  }

  private static List<OwnerRow> readOwners(Ledger ledger) {
    return ledger.query(
        "SELECT name, key_id, wrapped_seed, certificate, ifnull(restored_at, ?) FROM owner ORDER BY"
            + " rowid",
        row -> {
          byte[] certificate = row.getBytes(4);
          return new OwnerRow(
              row.getString(1),
              row.getString(2),
              Bytes.of(row.getBytes(3)),
              certificate == null ? null : Bytes.of(certificate),
              row.getLong(5));
        },
        Long.MIN_VALUE);
  }

  private void load(OwnerRow row, boolean restored) {
    Optional<byte[]> seed =
        context.settings().keyStore().unwrap(row.keyId(), row.wrappedSeed().toArray());
    if (seed.isEmpty() && restored) {
      OwnerRows.delete(ledger, row.name());
      return;
    }
    PrivateKeys keys = PartyKeyStore.keysFrom(seed, row.keyId(), "'" + row.name() + "'");
    context
        .settings()
        .keyStore()
        .rewrap(row.keyId(), row.wrappedSeed().toArray(), keys.seed())
        .ifPresent(
            wrapped -> {
              ledger.update(
                  "UPDATE owner SET wrapped_seed = ? WHERE name = ?", wrapped, row.name());
              scrubAfterCommit();
            });
    index(new HostedOwner(row.name(), keys, row.certificate(), row.restoredAt()));
  }

  private void load(StreamRow row) {
    HostedOwner owner = owner(row.owner());
    byte[] plain =
        AtRestCipher.open(owner.keys().seed(), row.name(), row.sealed().toArray())
            .orElseThrow(
                () ->
                    new LedgerException("the stored stream '" + row.name() + "' is damaged", null));
    index(owner, row.name(), StreamState.FORMAT.decode(plain));
    Arrays.fill(plain, (byte) 0);
  }

  private void index(HostedOwner owner) {
    byName.put(owner.name(), owner);
    byId.put(owner.id(), owner);
  }

  private OwnedStream index(HostedOwner owner, String name, StreamState state) {
    OwnedStream stream =
        streams.computeIfAbsent(name, id -> new OwnedStream(id, owner, state, suspensions));
    stream.setState(state);
    owner.add(stream);
    return stream;
  }
}
