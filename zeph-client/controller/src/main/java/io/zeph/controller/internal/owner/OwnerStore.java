package io.zeph.controller.internal.owner;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.party.internal.keys.AtRestCipher;
import io.zeph.party.internal.keys.PartyKeyStore;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.ledger.LedgerException;
import io.zeph.party.internal.plan.AgreementStore;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.policy.Policy;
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

  private static final String LAST_STREAM = "stream number";
  private static final int SHARED_VALUES = 4096;

  private record OwnerRow(
      String name,
      String keyId,
      Bytes wrappedSeed,
      @Nullable Bytes certificate,
      long restoredAt,
      int party) {}

  private record StreamRow(String name, String owner, Bytes sealed, int number) {}

  private final PartyContext context;
  private final Ledger ledger;
  private final Suspensions suspensions;
  private final Map<String, HostedOwner> byName = new TreeMap<>();
  private final HostedParties parties;
  private final AgreementStore agreements;
  private final Map<String, OwnedStream> streams = new HashMap<>();

  /** Most streams repeat a few policies, which are then held, and checked against a plan, once. */
  private final Map<Object, Object> sharedValues = new HashMap<>();

  /**
   * A {@code restored} ledger may hold owners whose keys the key store has destroyed since. The
   * keys of the shared parties derive from {@code partyRoot}.
   */
  public OwnerStore(PartyContext context, boolean restored, Secret partyRoot) {
    this.context = context;
    this.ledger = context.ledger();
    this.parties = new HostedParties(partyRoot, context.settings().parties());
    this.agreements = new AgreementStore(context);
    readOwners(ledger).forEach(row -> load(row, restored));
    suspensions = new Suspensions(ledger);
    ledger
        .query(
            "SELECT name, owner, sealed_state, number FROM stream",
            row ->
                new StreamRow(
                    row.getString(1), row.getString(2), Bytes.of(row.getBytes(3)), row.getInt(4)))
        .forEach(this::load);
    for (Bytes id : agreements.parties()) {
      HostedParty party = parties.find(id);
      if (party == null) {
        agreements.delete(id);
      } else {
        party.restoreAgreements(agreements);
      }
    }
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
    return Objects.requireNonNull(parties.owner(Bytes.fromHex(keyId))).keys().seed();
  }

  public Suspensions suspensions() {
    return suspensions;
  }

  public Collection<HostedOwner> all() {
    return Collections.unmodifiableCollection(byName.values());
  }

  public HostedParties parties() {
    return parties;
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
        new HostedOwner(
            name, PrivateKeys.generate(context.random()), null, Long.MIN_VALUE, parties.next());
    String keyId = owner.id().hex();
    byte[] wrapped = context.settings().keyStore().wrap(keyId, owner.keys().seed().expose());
    ledger.update(
        "INSERT INTO owner VALUES (?, ?, ?, NULL, NULL, ?)",
        name,
        keyId,
        wrapped,
        owner.group().number());
    index(owner);
    return owner;
  }

  void certify(HostedOwner owner, Bytes certificate) {
    ledger.update("UPDATE owner SET certificate = ? WHERE name = ?", certificate, owner.name());
    owner.setCertificate(certificate);
  }

  OwnedStream put(HostedOwner owner, String name, StreamState state) {
    OwnedStream known = streams.get(name);
    int number = known == null ? nextStreamNumber() : known.number();
    byte[] plain = StreamState.FORMAT.encode(state);
    ledger.update(
        "INSERT OR REPLACE INTO stream VALUES (?, ?, ?, ?)",
        name,
        owner.name(),
        AtRestCipher.seal(owner.keys().seed(), name, plain, context.random()),
        number);
    Arrays.fill(plain, (byte) 0);
    return index(owner, name, number, state);
  }

  void erase(HostedOwner owner) {
    OwnerRows.delete(ledger, owner.name());
    owner.streams().forEach(stream -> suspensions.lift(stream.name()));
    OwnerRows.markKeyForDestruction(ledger, owner.id().hex());
    owner.streams().forEach(stream -> streams.remove(stream.name()));
    byName.remove(owner.name());
    parties.remove(owner);
    agreements.delete(owner.id());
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
        "SELECT name, key_id, wrapped_seed, certificate, ifnull(restored_at, ?), party FROM owner"
            + " ORDER BY rowid",
        row -> {
          byte[] certificate = row.getBytes(4);
          return new OwnerRow(
              row.getString(1),
              row.getString(2),
              Bytes.of(row.getBytes(3)),
              certificate == null ? null : Bytes.of(certificate),
              row.getLong(5),
              row.getInt(6));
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
    index(
        new HostedOwner(
            row.name(), keys, row.certificate(), row.restoredAt(), parties.group(row.party())));
  }

  private void load(StreamRow row) {
    HostedOwner owner = owner(row.owner());
    byte[] plain =
        AtRestCipher.open(owner.keys().seed(), row.name(), row.sealed().toArray())
            .orElseThrow(
                () ->
                    new LedgerException("the stored stream '" + row.name() + "' is damaged", null));
    index(owner, row.name(), row.number(), StreamState.FORMAT.decode(plain));
    Arrays.fill(plain, (byte) 0);
  }

  private void index(HostedOwner owner) {
    byName.put(owner.name(), owner);
    parties.add(owner);
  }

  private OwnedStream index(HostedOwner owner, String name, int number, StreamState read) {
    StreamState state = sharing(read);
    OwnedStream stream =
        streams.computeIfAbsent(name, id -> new OwnedStream(id, number, owner, state, suspensions));
    stream.setState(state);
    owner.add(stream);
    return stream;
  }

  private int nextStreamNumber() {
    int number = Integer.parseInt(ledger.setting(LAST_STREAM).orElse("0")) + 1;
    ledger.putSetting(LAST_STREAM, Integer.toString(number));
    return number;
  }

  private StreamState sharing(StreamState state) {
    if (sharedValues.size() > SHARED_VALUES) {
      sharedValues.clear();
    }
    List<StreamState.DatedPolicy> policies =
        state.policies().stream()
            .map(
                dated ->
                    new StreamState.DatedPolicy(
                        dated.since(),
                        shared(Policy.class, dated.policy()),
                        shared(String.class, dated.yaml())))
            .toList();
    return new StreamState(
        shared(String.class, state.schema()),
        state.salt(),
        state.metadata(),
        policies,
        state.epochs(),
        state.formerMetadata());
  }

  private <T> T shared(Class<T> type, T value) {
    return type.cast(sharedValues.computeIfAbsent(value, same -> same));
  }
}
