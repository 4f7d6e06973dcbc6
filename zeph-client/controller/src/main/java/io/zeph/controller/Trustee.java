package io.zeph.controller;

import io.zeph.controller.internal.LedgerFiles;
import io.zeph.controller.internal.trustee.TrusteeRuntime;
import io.zeph.party.internal.journal.Tenants;
import io.zeph.party.internal.kafka.RunningParty;
import io.zeph.party.internal.ledger.Database;
import io.zeph.party.internal.ledger.LedgerHome;
import io.zeph.shared.Expiry;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.text.Names;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.List;

/**
 * Takes its masks off the total of a window, once, and only for a set that meets the plan's floor.
 * It never sees a reading or a stream's key. It has a controller's settings and a ledger of its
 * own, and answers on its own thread from {@link #open} until {@link #close}. Thread-safe.
 */
public final class Trustee implements ProtocolParty {
  private final RunningParty<TrusteeRuntime> party;

  private Trustee(ControllerConfig config) {
    Topics topics = config.party.topics();
    party =
        new RunningParty<>(
            new RunningParty.Role<>(
                TrusteeRuntime.ROLE,
                Tenants.NONE,
                () -> config.connection(topics.trustees(), topics.replies()),
                (database, journal) ->
                    TrusteeRuntime.open(
                        database,
                        config.party,
                        journal,
                        new SecureRandom(),
                        config.clock.millis())),
            config.ledgerOf(TrusteeRuntime.ROLE),
            config.party.keyStore(),
            config.clock);
  }

  /**
   * Makes the ledger and the trustee's keys unless they exist, and returns a request for the
   * issuer, in PEM. It needs no broker, and the trustee must not be running.
   *
   * @param name what owners call this trustee in their policies
   */
  public static String certificateRequest(ControllerConfig config, String name) {
    Names.require("trustee", name);
    try (LedgerHome home = config.ledgerOf(TrusteeRuntime.ROLE);
        Database database = home.open()) {
      return TrusteeRuntime.certificateRequest(
          database, config.party, new SecureRandom(), config.clock.millis(), name);
    }
  }

  /**
   * Opens the ledger, connects to Kafka and starts answering. If the ledger is in PostgreSQL and
   * another trustee has it, this one is a standby.
   *
   * @throws ZephException if there is no ledger or another trustee has its file, the brokers cannot
   *     be reached or refuse the login, or the deployment's topics do not exist
   */
  public static Trustee open(ControllerConfig config) {
    // With new keys it would seem healthy, while every window waits for the old ones.
    try (LedgerHome home = config.ledgerOf(TrusteeRuntime.ROLE)) {
      if (!home.exists()) {
        throw new InvalidInputException(
            home + " holds no trustee: request a certificate first, or restore a backup");
      }
    }
    return new Trustee(config);
  }

  /**
   * Puts a backup into a data directory that has no ledger. At its next start the trustee catches
   * up from the journal. If it cannot, it is suspended until it is {@linkplain #confirm confirmed},
   * and refuses all windows that began earlier.
   */
  public static void restore(Path backup, Path dataDirectory) {
    LedgerFiles.restore(backup, dataDirectory);
  }

  /**
   * The same into a schema of PostgreSQL that has no ledger. The directory takes a passing copy.
   */
  public static void restore(Path backup, Path dataDirectory, PostgresConfig database) {
    database.use(dataDirectory, TrusteeRuntime.ROLE, home -> home.restore(backup));
  }

  /** As {@link PrivacyController#moveLedger}, for a trustee that is not running. */
  public static void moveLedger(Path dataDirectory, PostgresConfig database) {
    database.use(
        dataDirectory, TrusteeRuntime.ROLE, home -> home.moveToPostgres(TrusteeRuntime.ROLE));
  }

  /** Ends a suspension. Any revocation list that the ledger has lost must be added first. */
  public void confirm() {
    party.confirmAll();
  }

  @Override
  public void backUp(Path file) {
    party.runtime().backUp(file);
  }

  @Override
  public void addRevocationList(String pem) {
    party.addRevocationList(pem);
  }

  /** What it has done since it was opened. Its answers count as tokens. */
  @Override
  public ControllerCounters counters() {
    return ControllerCounters.of(party.counters());
  }

  @Override
  public List<Expiry> expiries() {
    return party.expiries();
  }

  /** Returns at once. Owners and streams are those on its plans' rosters. */
  @Override
  public ControllerHealth health() {
    return ControllerHealth.of(party.health());
  }

  /** Stops answering and releases the ledger. Windows wait until it is opened again. */
  @Override
  public void close() {
    party.close();
  }
}
