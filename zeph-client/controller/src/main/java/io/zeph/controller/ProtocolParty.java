package io.zeph.controller;

import io.zeph.shared.Expiry;
import java.nio.file.Path;
import java.util.List;

/** What an operator needs of a running {@link PrivacyController} or {@link Trustee} alike. */
public sealed interface ProtocolParty extends AutoCloseable permits PrivacyController, Trustee {
  /** Writes a consistent copy of the ledger to a new file. Its secrets stay encrypted. */
  void backUp(Path file);

  /**
   * Adds the issuer's revocation list in PEM. Its revocations are stored for good, and reach every
   * party and reader of the deployment. Until it is closed, this party trusts nobody once all lists
   * that it knows have expired.
   */
  void addRevocationList(String pem);

  /** What it has done since it was opened. */
  ControllerCounters counters();

  /**
   * When its certificates, lists and consents run out. Of its owners', only the first of a kind.
   */
  List<Expiry> expiries();

  /** Returns at once, even while it is busy. */
  ControllerHealth health();

  /** Stops answering and releases the ledger. */
  @Override
  void close();
}
