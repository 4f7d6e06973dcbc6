package io.zeph.controller;

import io.zeph.controller.internal.LedgerFiles;
import io.zeph.controller.internal.trustee.TrusteeRuntime;
import io.zeph.party.internal.kafka.RunningParty;
import io.zeph.party.internal.ledger.Database;
import io.zeph.shared.Expiry;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.text.Names;
import java.nio.file.Files;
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
    Database database = LedgerFiles.open(config.dataDirectory);
    Topics topics = config.party.topics();
    party =
        new RunningParty<>(
            database,
            config.connection(topics.trustees(), topics.replies()),
            config.clock,
            journal ->
                TrusteeRuntime.open(
                    database, config.party, journal, new SecureRandom(), config.clock.millis()));
  }

  /**
   * Makes the ledger and the trustee's keys unless they exist, and returns a request for the
   * issuer, in PEM. It needs no broker, and the trustee must not be running.
   *
   * @param name what owners call this trustee in their policies
   */
  public static String certificateRequest(ControllerConfig config, String name) {
    Names.require("trustee", name);
    try (Database database = LedgerFiles.open(config.dataDirectory)) {
      return TrusteeRuntime.certificateRequest(
          database, config.party, new SecureRandom(), config.clock.millis(), name);
    }
  }

  /**
   * Opens the ledger, connects to Kafka and starts answering.
   *
   * @throws ZephException if there is no ledger or another trustee has it, the brokers cannot be
   *     reached or refuse the login, or the deployment's topics do not exist
   */
  public static Trustee open(ControllerConfig config) {
    // With new keys it would seem healthy, while every window waits for the old ones.
    if (!Files.exists(config.dataDirectory.resolve(Database.FILE_NAME))) {
      throw new InvalidInputException(
          config.dataDirectory
              + " holds no trustee: request a certificate first, or restore a backup");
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
    return ControllerCounters.of(party.runtime().counters());
  }

  /** Returns at once. Owners and streams are those on its plans' rosters. */
  @Override
  public List<Expiry> expiries() {
    return party.expiries();
  }

  @Override
  public ControllerHealth health() {
    return ControllerHealth.of(party.shell().health());
  }

  /** Stops answering and releases the ledger. Windows wait until it is opened again. */
  @Override
  public void close() {
    party.close();
  }
}
