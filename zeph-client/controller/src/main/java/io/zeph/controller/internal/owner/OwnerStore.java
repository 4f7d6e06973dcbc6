package io.zeph.controller.internal.owner;

import io.zeph.controller.internal.audit.AuditLog;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.party.internal.keys.AtRestCipher;
import io.zeph.party.internal.keys.PartyKeyStore;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.ledger.LedgerException;
import io.zeph.party.internal.plan.AgreementStore;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.text.Names;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The owners and streams of a host, in memory and in the ledger. */
public final class OwnerStore {

  private static final String LAST_STREAM = "stream number";

  /** A hash of the issuer that has signed every stored certificate, if one has. */
  private static final String CERTIFIER = "certificates checked for";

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
  private final SchemaStore schemas;
  private final Suspensions suspensions;
  private final NavigableMap<String, HostedOwner> byName = new TreeMap<>();
  private final HostedParties parties;
  private final AgreementStore agreements;
  private final Map<String, OwnedStream> streams = new HashMap<>();

  private final Set<OwnedStream> reporting = new LinkedHashSet<>();
  private final Map<String, Secret> unwrappedSeeds = new HashMap<>();
  private final SharedValues sharedValues = new SharedValues();

  /**
   * A {@code restored} ledger may hold owners whose keys the key store has destroyed since. The
   * keys of the shared parties derive from {@code partyRoot}.
   */
  public OwnerStore(PartyContext context, SchemaStore schemas, boolean restored, Secret partyRoot) {
    this.context = context;
    this.ledger = context.ledger();
    this.schemas = schemas;
    this.parties = new HostedParties(partyRoot, context.settings().parties());
    this.agreements = new AgreementStore(context);
    loadOwners(restored);
    suspensions = new Suspensions(ledger);
    ledger
        .query(
            "SELECT name, owner, sealed_state, number FROM stream ORDER BY rowid",
            row ->
                new StreamRow(
                    row.getString(1), row.getString(2), Bytes.of(row.getBytes(3)), row.getInt(4)))
        .forEach(this::load);
    // Opening a stream has shown that its owner's seed is right, and is much quicker than this.
    byName.values().stream()
        .filter(owner -> owner.streams().isEmpty())
        .forEach(OwnerStore::requireOwnSeed);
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
    return Objects.requireNonNull(parties.owner(Bytes.fromHex(keyId))).seed();
  }

  public Suspensions suspensions() {
    return suspensions;
  }

  public Collection<HostedOwner> all() {
    return Collections.unmodifiableCollection(byName.values());
  }

  /** Those whose names come after one, in order. */
  public Collection<HostedOwner> after(String name) {
    return Collections.unmodifiableCollection(byName.tailMap(name, false).values());
  }

  /** A page of the streams whose ids come after one, in the ledger's order. */
  public List<OwnedStream> streamsAfter(String id, int limit) {
    return ledger.query(
        "SELECT name FROM stream WHERE name > ? ORDER BY name LIMIT ?",
        row -> stream(row.getString(1)),
        id,
        limit);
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

  /** The streams that have had a two-server device. */
  public Collection<OwnedStream> reporting() {
    return Collections.unmodifiableCollection(reporting);
  }

  public int streamCount() {
    return streams.size();
  }

  /** Returns the new owner's certificate request. */
  String create(String name) {
    PrivateKeys keys = PrivateKeys.generate(context.random());
    HostedOwner owner =
        new HostedOwner(name, keys.seed(), keys.publicKeys().id(), Long.MIN_VALUE, parties.next());
    String keyId = owner.id().hex();
    byte[] wrapped = {};
    if (context.settings().keyStore().isRemote()) {
      unwrappedSeeds.put(keyId, keys.seed());
    } else {
      wrapped = context.settings().keyStore().wrap(keyId, keys.seed().expose());
    }
    ledger.update(
        "INSERT INTO owner VALUES (?, ?, ?, NULL, NULL, ?)",
        name,
        keyId,
        wrapped,
        owner.group().number());
    index(owner);
    return keys.certificateRequestPem(Role.OWNER, name);
  }

  /** A remote key store wraps the seeds of a transaction's new owners side by side. */
  public void beforeCommit() {
    if (!unwrappedSeeds.isEmpty()) {
      context
          .settings()
          .keyStore()
          .wrapAll(unwrappedSeeds)
          .forEach(
              (keyId, wrapped) ->
                  ledger.update(
                      "UPDATE owner SET wrapped_seed = ? WHERE key_id = ?", wrapped, keyId));
      unwrappedSeeds.clear();
    }
  }

  void certify(HostedOwner owner, Identity verified) {
    ledger.update(
        "UPDATE owner SET certificate = ? WHERE name = ?", verified.certificate(), owner.name());
    owner.setVerified(verified);
  }

  public AuditLog audit(HostedOwner owner) {
    return new AuditLog(context, owner.name(), owner.seed(), owner.account());
  }

  /** Stores a new or changed stream, and tells its owner's audit trail. */
  OwnedStream put(HostedOwner owner, String name, StreamState state) {
    OwnedStream known = streams.get(name);
    AuditLog audit = audit(owner);
    Schema schema = schemas.latest(state.schema());
    if (known == null) {
      audit.addAll(ConsentEvents.history(name, state, schema));
    } else {
      if (!known.state().policy().equals(state.policy())) {
        // So that the trail shows what was released before the change, and what after it.
        audit.addReleases();
      }
      audit.addAll(ConsentEvents.between(name, known.state(), state, schema));
    }
    return store(owner, name, state);
  }

  /** As {@link #put}, for a stream whose past is in the audit trail that moves in with it. */
  OwnedStream store(HostedOwner owner, String name, StreamState state) {
    OwnedStream known = streams.get(name);
    int number = known == null ? nextStreamNumber() : known.number();
    byte[] plain = StreamState.FORMAT.encode(state);
    ledger.update(
        "INSERT OR REPLACE INTO stream VALUES (?, ?, ?, ?)",
        name,
        owner.name(),
        AtRestCipher.seal(owner.seed(), name, plain, context.random()),
        number);
    Arrays.fill(plain, (byte) 0);
    return index(owner, name, number, state);
  }

  void erase(HostedOwner owner) {
    OwnerRows.delete(ledger, owner.name());
    owner.streams().forEach(stream -> suspensions.lift(stream.name()));
    OwnerRows.markKeyForDestruction(ledger, owner.id().hex());
    owner.streams().forEach(stream -> streams.remove(stream.name()));
    owner.streams().forEach(reporting::remove);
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

  private void loadOwners(boolean restored) {
    String issuer =
        Hashes.sha256("zeph/v1/owner-issuer", context.trust().issuerCertificate().toArray()).hex();
    boolean checked = ledger.setting(CERTIFIER).equals(Optional.of(issuer));
    boolean allSigned = true;
    context.settings().keyStore().prefetch(() -> new OwnerRows().wrappedSeeds(ledger));
    for (OwnerRow row : readOwners(ledger)) {
      HostedOwner owner = load(row, restored);
      Bytes certificate = row.certificate();
      if (owner != null && certificate != null) {
        Optional<Identity> signed =
            checked
                ? Optional.of(Trust.parseUnverified(certificate))
                : context.trust().signedByIssuer(certificate);
        signed.ifPresent(owner::setVerified);
        allSigned &= signed.isPresent();
      }
    }
    if (!allSigned) {
      ledger.removeSetting(CERTIFIER);
    } else if (!checked) {
      ledger.putSetting(CERTIFIER, issuer);
    }
  }

  /** Null if the owner has been erased since the backup was made. */
  private @Nullable HostedOwner load(OwnerRow row, boolean restored) {
    Optional<byte[]> seed =
        context.settings().keyStore().unwrap(row.keyId(), row.wrappedSeed().toArray());
    if (seed.isEmpty() && restored) {
      OwnerRows.delete(ledger, row.name());
      return null;
    }
    Secret secret = PartyKeyStore.seedFrom(seed, "'" + row.name() + "'");
    context
        .settings()
        .keyStore()
        .rewrap(row.keyId(), row.wrappedSeed().toArray(), secret)
        .ifPresent(
            wrapped -> {
              ledger.update(
                  "UPDATE owner SET wrapped_seed = ? WHERE name = ?", wrapped, row.name());
              scrubAfterCommit();
            });
    HostedOwner owner =
        new HostedOwner(
            row.name(),
            secret,
            Bytes.fromHex(row.keyId()),
            row.restoredAt(),
            parties.group(row.party()));
    index(owner);
    return owner;
  }

  private static void requireOwnSeed(HostedOwner owner) {
    PartyKeyStore.keysFrom(
        Optional.of(owner.seed().expose()), owner.id().hex(), "'" + owner.name() + "'");
  }

  private void load(StreamRow row) {
    HostedOwner owner = owner(row.owner());
    byte[] plain = AtRestCipher.open(owner.seed(), row.name(), row.sealed().toArray()).orElse(null);
    if (plain == null) {
      requireOwnSeed(owner);
      throw new LedgerException("the stored stream '" + row.name() + "' is damaged", null);
    }
    index(owner, row.name(), row.number(), StreamState.FORMAT.decode(plain));
    Arrays.fill(plain, (byte) 0);
  }

  private void index(HostedOwner owner) {
    byName.put(owner.name(), owner);
    parties.add(owner);
  }

  private OwnedStream index(HostedOwner owner, String name, int number, StreamState read) {
    StreamState state = sharedValues.share(read);
    OwnedStream stream = streams.get(name);
    if (stream == null) {
      stream =
          new OwnedStream(
              name.equals(owner.name()) ? owner.name() : name, number, owner, state, suspensions);
      streams.put(stream.name(), stream);
      owner.add(stream);
    }
    stream.setState(state);
    if (state.epochs().stream().anyMatch(epoch -> epoch.reporting() != null)) {
      reporting.add(stream);
    }
    return stream;
  }

  private int nextStreamNumber() {
    int number = Integer.parseInt(ledger.setting(LAST_STREAM).orElse("0")) + 1;
    ledger.putSetting(LAST_STREAM, Integer.toString(number));
    return number;
  }
}
