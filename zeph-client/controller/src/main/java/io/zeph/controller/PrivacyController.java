package io.zeph.controller;

import io.zeph.controller.internal.ControllerRuntime;
import io.zeph.controller.internal.ControllerViews;
import io.zeph.controller.internal.LedgerFiles;
import io.zeph.controller.internal.OldSchemaSearch;
import io.zeph.controller.internal.Registry;
import io.zeph.controller.internal.Withdrawal;
import io.zeph.controller.internal.owner.OwnerRows;
import io.zeph.crypto.internal.Bytes;
import io.zeph.party.internal.kafka.RunningParty;
import io.zeph.party.internal.runtime.PemInput;
import io.zeph.shared.Expiry;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.PolicyRefusedException;
import io.zeph.shared.UnavailableException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaDefaults;
import io.zeph.shared.internal.schema.SchemaParser;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Acts for one or many owners: holds their keys and policies, checks the transformer's plans, and
 * issues a token only for what a policy allows. It answers on a thread of its own from {@link
 * #open} until {@link #close}. Thread-safe.
 *
 * <p>A wrong argument throws {@link InvalidInputException} and changes nothing. Any other change is
 * in force and on disk before its method returns. It also waits for the brokers: if they do not
 * answer, a {@link ZephException} says so, the change stays, and it is published when they are
 * back.
 *
 * <p>As a standby, and while its database or key store is away, it throws {@link
 * UnavailableException} from all methods but {@link #health}, {@link #counters} and {@link #close}.
 */
public final class PrivacyController implements ProtocolParty {
  private final Clock clock;
  private final RunningParty<ControllerRuntime> party;
  private final OldSchemaSearch oldSchemas;

  private PrivacyController(ControllerConfig config) {
    Topics topics = config.party.topics();
    clock = config.clock;
    party =
        new RunningParty<>(
            new RunningParty.Role<>(
                ControllerRuntime.ROLE,
                new OwnerRows(),
                () -> config.connection(topics.requests(), topics.replies(), topics.records()),
                (database, journal) ->
                    ControllerRuntime.open(
                        database,
                        config.party,
                        journal,
                        new SecureRandom(),
                        config.clock.millis())),
            config.ledgerOf(ControllerRuntime.ROLE),
            config.party.keyStore(),
            clock);
    oldSchemas = new OldSchemaSearch(config.party, config.kafka, config.brokerTimeout);
  }

  /**
   * Opens or creates the ledger, catches up from the journal if it is behind, and starts answering.
   * If the ledger is in PostgreSQL and another controller has it, this one is a standby.
   *
   * @throws ZephException if another controller has the ledger's file, the brokers cannot be
   *     reached or refuse the login, or the deployment's topics do not exist
   */
  public static PrivacyController open(ControllerConfig config) {
    return new PrivacyController(config);
  }

  /**
   * Puts a backup into a data directory that has no ledger. It must be opened with the key store
   * that it was written under. It then catches up from the journal, and loses nothing. If it
   * cannot, all streams are suspended until they are {@linkplain #confirm confirmed}, windows that
   * began earlier are refused, and current budget periods count as spent.
   */
  public static void restore(Path backup, Path dataDirectory) {
    LedgerFiles.restore(backup, dataDirectory);
  }

  /**
   * The same into a schema of PostgreSQL that has no ledger. The directory takes a passing copy.
   */
  public static void restore(Path backup, Path dataDirectory, PostgresConfig database) {
    database.use(dataDirectory, ControllerRuntime.ROLE, home -> home.restore(backup));
  }

  /**
   * Moves the ledger of a controller that is not running into a schema of PostgreSQL that has none.
   * Nothing is lost or suspended. The file stays as a backup, under another name.
   */
  public static void moveLedger(Path dataDirectory, PostgresConfig database) {
    database.use(
        dataDirectory, ControllerRuntime.ROLE, home -> home.moveToPostgres(ControllerRuntime.ROLE));
  }

  @Override
  public void backUp(Path file) {
    party.runtime().backUp(file);
  }

  /**
   * Ends a stream's suspension, on its owner's word that the policy and the device which this
   * controller has for it are the right ones. Change them first if they are not.
   */
  public void confirm(String stream) {
    apply(registry -> registry.confirm(stream));
  }

  /**
   * Ends the suspension of all streams without their owners. Any withdrawal, erasure or new device
   * that the ledger has lost must be repeated first.
   */
  public void confirmAll() {
    party.confirmAll();
  }

  /**
   * Adds a schema, or a new version that only adds to the latest. A known text changes nothing. The
   * text is stored with its defaults written out.
   *
   * @param source what error messages call the text, such as its file's name
   */
  public SchemaInfo registerSchema(String source, String yaml) {
    Schema written = SchemaParser.parse(source, yaml);
    boolean old =
        SchemaDefaults.matterTo(written)
            && schemas().stream().noneMatch(known -> known.name().equals(written.name()))
            && oldSchemas.isOld(written.name());
    return change(
        registry ->
            registry.registerSchema(
                source, written, old ? SchemaDefaults.STORED : SchemaDefaults.SAFE));
  }

  /** Every version of every schema. */
  public List<SchemaInfo> schemas() {
    return inspect(ControllerViews::schemas);
  }

  /** Makes the keys of a new owner, and returns a certificate request for the issuer, in PEM. */
  public String createOwner(String owner) {
    return Objects.requireNonNull(createOwners(List.of(owner)).get(owner));
  }

  /** As {@link #createOwner} for many, all or none. The requests are by owner. */
  public Map<String, String> createOwners(List<String> owners) {
    return change(registry -> registry.createOwners(owners));
  }

  /** A request for an owner's existing keys, with which to renew the certificate. */
  public String certificateRequest(String owner) {
    return inspect(reports -> reports.certificateRequest(owner));
  }

  /** Installs or renews an owner's certificate, given in PEM. */
  public void installCertificate(String owner, String pem) {
    installCertificates(Map.of(owner, pem));
  }

  /** As {@link #installCertificate} for many, all or none. */
  public void installCertificates(Map<String, String> pemByOwner) {
    Map<String, Bytes> certificates = new LinkedHashMap<>();
    pemByOwner.forEach(
        (owner, pem) -> certificates.put(owner, PemInput.certificate("the certificate", pem)));
    apply(registry -> registry.installCertificates(certificates));
  }

  @Override
  public void addRevocationList(String pem) {
    party.addRevocationList(pem);
  }

  /** All owners, by name. */
  public List<OwnerInfo> owners() {
    return inspect(ControllerViews::owners);
  }

  /** The owner with this name, if there is one. */
  public Optional<OwnerInfo> owner(String name) {
    return inspect(reports -> reports.owner(name));
  }

  /**
   * Destroys an owner's keys and all that the ledger knows of the owner, so that nobody but the
   * owner's devices can open the stored ciphertexts. Released results stay released. The journal
   * and backups no longer open for the owner, if the key store destroys keys as the key file does.
   */
  public void eraseOwner(String owner) {
    withdraw(registry -> registry.noticeOfOwner(owner), registry -> registry.erase(owner));
  }

  /**
   * Gives an owner up to another controller, on which it has been created and certified under the
   * same name. This controller then has no keys of the owner and releases nothing for it, which
   * cannot be undone. A repeated call returns the same file.
   *
   * @param certificate the owner's certificate on the new controller, in PEM
   * @return one line of text for {@link #importOwner}, which only the new controller can open
   * @throws PolicyRefusedException if one of the owner's streams is suspended
   */
  public String exportOwner(String owner, String certificate) {
    Bytes der = PemInput.certificate("the new certificate", certificate);
    return Withdrawal.apply(
        party.runtime(),
        party.shell(),
        clock,
        registry -> registry.noticeOfExport(owner),
        registry -> registry.exportOwner(owner, der));
  }

  /**
   * Takes over an exported owner, once, with its streams, grants and all that it has spent. Each
   * stream gets a new master secret from a border on, and no query gets its time before that.
   *
   * @param border a future instant on a tick; null for the next border of each policy's windows
   * @return the devices' new credentials, by stream
   */
  public Map<String, String> importOwner(String owner, String file, @Nullable Instant border) {
    return textsOf(change(registry -> registry.importOwner(owner, file, border)));
  }

  /**
   * Enrols a stream of a certified owner.
   *
   * @return the device's credentials: one line of text, which opens the stream's whole history
   */
  public String enrol(Enrolment enrolment) {
    return Objects.requireNonNull(enrolAll(List.of(enrolment)).get(enrolment.stream()));
  }

  /** As {@link #enrol} for many, all or none. The credentials are by stream. */
  public Map<String, String> enrolAll(List<Enrolment> enrolments) {
    return textsOf(change(registry -> registry.enrol(enrolments)));
  }

  /**
   * The newest device's credentials once more, for when a call that made them failed. Two devices
   * that send with the same credentials exclude the stream.
   */
  public String credentials(String stream) {
    return change(registry -> registry.credentials(stream)).toText();
  }

  /**
   * Gives a stream a new master secret and the latest version of its schema. The old device's
   * records count up to the border and no further, and a window across it goes without the stream.
   *
   * @param border a future instant on a tick; null for the next border of the policy's windows
   * @param device null to keep the old device's mode, with raw readings of what is public now
   * @return the new device's credentials
   */
  public String replaceDevice(
      String stream, @Nullable Instant border, @Nullable DeviceOptions device) {
    return change(registry -> registry.replaceDevice(stream, border, device)).toText();
  }

  /** An owner's streams, by id. */
  public List<StreamInfo> streams(String owner) {
    return inspect(reports -> reports.streams(owner));
  }

  /** The stream with this id, if there is one. */
  public Optional<StreamInfo> stream(String id) {
    return inspect(reports -> reports.stream(id));
  }

  /** The policy in force for a stream. */
  public PolicyInfo policy(String stream) {
    return inspect(reports -> reports.policy(stream));
  }

  /**
   * Replaces a stream's policy. Once this returns, what it forbids is refused, also for windows
   * under way. It waits up to five seconds for the transformer to take the stream out of those.
   * What it newly allows holds for later windows only, unless it allows backfill.
   */
  public void setPolicy(String stream, PolicyText policy) {
    withdraw(
        registry -> registry.noticeOfPolicy(stream, policy),
        registry -> registry.setPolicy(stream, policy));
  }

  /**
   * Makes every attribute of a stream private, at once. The policy's service, dates, trustees and
   * recipient stay, so that they still bind whatever is shared again.
   */
  public void withdrawPolicy(String stream) {
    withdraw(
        registry -> registry.noticeOfStream(stream), registry -> registry.withdrawPolicy(stream));
  }

  /** Replaces all of a stream's metadata. */
  public void setMetadata(String stream, Map<String, String> metadata) {
    apply(registry -> registry.setMetadata(stream, metadata));
  }

  /** An owner's budgets in the present period. */
  public List<BudgetInfo> budgets(String owner) {
    return budgets(owner, clock.instant());
  }

  /** An owner's budgets in the period that holds an instant of event time. */
  public List<BudgetInfo> budgets(String owner, Instant at) {
    return inspect(reports -> reports.budgets(owner, at.toEpochMilli()));
  }

  /** Every release made for an owner, oldest window first. */
  public List<ReleaseInfo> releases(String owner) {
    return inspect(reports -> reports.releases(owner));
  }

  /**
   * An owner's history of consent and releases, as JSON lines in a hash chain that the owner's key
   * has signed. Every later export starts with the same entries. {@link AuditTrail} checks it.
   */
  public String auditTrail(String owner) {
    return change(registry -> registry.auditTrail(owner));
  }

  /**
   * The queries whose current plans list a stream. Repairs of earlier windows are not among them.
   */
  public List<QueryInfo> queries(String stream) {
    return inspect(reports -> reports.queries(stream));
  }

  /** The queries that have had tokens for a stream and no longer list it, most recent first. */
  public List<FormerQueryInfo> formerQueries(String stream) {
    return inspect(views -> views.formerQueries(stream));
  }

  /** Grants, passes, retention and deletion: what owners do with their streams' past. */
  public HistoryControl history() {
    return new HistoryControl(party::runtime, party::shell, clock);
  }

  /** Enrolment, renewal and lists for many owners and devices at once. */
  public FleetControl fleet() {
    return new FleetControl(party::runtime, party::shell, clock);
  }

  @Override
  public ControllerCounters counters() {
    return ControllerCounters.of(party.counters());
  }

  @Override
  public List<Expiry> expiries() {
    return party.expiries();
  }

  @Override
  public ControllerHealth health() {
    return ControllerHealth.of(party.health());
  }

  /** Stops answering and releases the ledger. Open windows go on when it is opened again. */
  @Override
  public void close() {
    party.close();
  }

  private <T> T inspect(Function<ControllerViews, T> question) {
    return party.runtime().inspect(clock.millis(), question);
  }

  private <T> T change(Function<Registry, T> change) {
    T result = party.runtime().change(clock.millis(), change);
    party.shell().awaitOutbox();
    return result;
  }

  private void withdraw(Predicate<Registry> notice, Consumer<Registry> change) {
    Withdrawal.run(party.runtime(), party.shell(), clock, notice, change);
  }

  private void apply(Consumer<Registry> change) {
    party.runtime().apply(clock.millis(), change);
    party.shell().awaitOutbox();
  }

  private static Map<String, String> textsOf(List<Credentials> all) {
    Map<String, String> texts = new LinkedHashMap<>();
    all.forEach(credentials -> texts.put(credentials.stream(), credentials.toText()));
    return texts;
  }
}
