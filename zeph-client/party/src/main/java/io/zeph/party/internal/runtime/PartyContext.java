package io.zeph.party.internal.runtime;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.CertificateLife;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.RevocationList;
import io.zeph.crypto.internal.identity.Revocations;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.identity.UntrustedException;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.ledger.LedgerOutbox;
import io.zeph.shared.InvalidInputException;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.Executor;

/** What all parts of one party share, including the time of the call in progress. */
public final class PartyContext {
  /** How many proofs are made at once. The other processors stay free for windows. */
  public static final int PROVER_THREADS =
      Math.max(1, Runtime.getRuntime().availableProcessors() / 2);

  private final PartySettings settings;
  private final Ledger ledger;
  private final LedgerOutbox outbox;
  private final SecureRandom random;
  private final Identity service;
  private final PartyCounters counters = new PartyCounters();
  private final RevocationExchange revocationExchange;
  private final long startedAt;
  private boolean behind;
  private Executor background = Runnable::run;
  private Executor provers = Runnable::run;
  private Trust trust;
  private Instant now;

  public PartyContext(PartySettings settings, Ledger ledger, SecureRandom random, long now) {
    this.settings = settings;
    this.ledger = ledger;
    this.outbox = new LedgerOutbox(ledger);
    this.random = random;
    this.revocationExchange = new RevocationExchange(this, ledger);
    this.trust = settings.trust();
    this.now = Instant.ofEpochMilli(now);
    this.startedAt = now;
    try {
      // A later list may be waiting in the ledger or the topic.
      this.service =
          trust.withoutExpiry().verify(settings.serviceCertificate(), Role.SERVICE, this.now);
    } catch (UntrustedException e) {
      throw new InvalidInputException("the service's certificate is refused: " + e.getMessage());
    }
  }

  public PartySettings settings() {
    return settings;
  }

  public Ledger ledger() {
    return ledger;
  }

  public LedgerOutbox outbox() {
    return outbox;
  }

  public SecureRandom random() {
    return random;
  }

  public Identity service() {
    return service;
  }

  public PartyCounters counters() {
    return counters;
  }

  public long now() {
    return now.toEpochMilli();
  }

  /** Immutable, so that work in the background can keep it. */
  public Trust trust() {
    return trust;
  }

  /** Where slow work runs, apart from the thread that answers windows. */
  public Executor background() {
    return background;
  }

  /** Where proofs are made. The end of a task wakes nothing, since its time depends on readings. */
  public Executor provers() {
    return provers;
  }

  void setProvers(Executor executor) {
    provers = executor;
  }

  void setBackground(Executor executor) {
    background = executor;
  }

  public Identity verify(Bytes certificate, Role role) throws UntrustedException {
    return trust.verify(certificate, role, now);
  }

  /** Whether an identity that {@link #verify} returned before still holds. */
  public boolean isCurrent(Identity identity) {
    return trust.isCurrent(identity, now);
  }

  public boolean isCurrent(CertificateLife validity) {
    return validity.holdsAt(now, trust);
  }

  public boolean trusts(Bytes certificate, Role role) {
    try {
      verify(certificate, role);
      return true;
    } catch (UntrustedException e) {
      return false;
    }
  }

  public void setTime(long millis) {
    now = Instant.ofEpochMilli(millis);
  }

  /** Whether messages that came during an outage are still unread. */
  public boolean isBehind() {
    return behind;
  }

  void setBehind(boolean behind) {
    this.behind = behind;
  }

  /** Nothing expires right after an outage, since an unread message may still need it. */
  public boolean mayExpire() {
    long grace = Math.min(TimeBounds.IN_FLIGHT_MILLIS, settings.tokenRetention().toMillis());
    return !behind && now() - startedAt > grace;
  }

  public RevocationExchange revocationExchange() {
    return revocationExchange;
  }

  Revocations revocations() {
    return trust.revocations();
  }

  /** Takes a list that came from anybody. Returns its id, unless it cannot be used. */
  Optional<Bytes> learn(Bytes der) {
    try {
      RevocationList list = trust.read(der);
      trust = trust.with(list);
      return Optional.of(list.id());
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  public void addRevocations(Bytes list) {
    try {
      trust = trust.withRevocations(list);
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException(String.valueOf(e.getMessage()));
    }
  }
}
