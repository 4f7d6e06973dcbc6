package io.zeph.party.internal.runtime;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.party.internal.keys.PartyKeyStore;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.proved.Setups;
import java.time.Duration;
import java.util.List;

/**
 * What a party is told by its operator.
 *
 * @param serviceCertificate the transformer's certificate in DER
 * @param trusteeCertificates in DER, of those that owners may name as their light server
 * @param leastDeltaExponent plans whose masks may fail more often than ten to the minus this are
 *     refused
 * @param tokenRetention the longest that a sent answer is kept, whatever its plan's late period
 * @param reservationTimeout how long a window may hold time and budget without a set
 * @param clockSkewMillis how long before its end a window may be answered
 * @param parties how many parties a controller's owners are dealt out to
 * @param setups the keys of proved functions
 */
public record PartySettings(
    Topics topics,
    Trust trust,
    Bytes serviceCertificate,
    List<Bytes> trusteeCertificates,
    PartyKeyStore keyStore,
    int leastDeltaExponent,
    Duration tokenRetention,
    Duration reservationTimeout,
    long clockSkewMillis,
    int parties,
    Setups setups) {

  public static final Duration DEFAULT_TOKEN_RETENTION = Duration.ofDays(7);
  public static final Duration DEFAULT_RESERVATION_TIMEOUT = Duration.ofDays(7);

  /** With the defaults, and no trustee. */
  public static PartySettings of(
      Topics topics, Trust trust, Bytes serviceCertificate, PartyKeyStore keyStore) {
    return of(topics, trust, serviceCertificate, List.of(), keyStore);
  }

  public static PartySettings of(
      Topics topics,
      Trust trust,
      Bytes serviceCertificate,
      List<Bytes> trustees,
      PartyKeyStore keyStore) {
    return new PartySettings(
        topics,
        trust,
        serviceCertificate,
        trustees,
        keyStore,
        Plan.DEFAULT_DELTA_EXPONENT,
        DEFAULT_TOKEN_RETENTION,
        DEFAULT_RESERVATION_TIMEOUT,
        TimeBounds.CLOCK_SKEW_MILLIS,
        1,
        Setups.none());
  }

  public PartySettings withSetups(Setups given) {
    return new PartySettings(
        topics,
        trust,
        serviceCertificate,
        trusteeCertificates,
        keyStore,
        leastDeltaExponent,
        tokenRetention,
        reservationTimeout,
        clockSkewMillis,
        parties,
        given);
  }

  public PartySettings withParties(int count) {
    return new PartySettings(
        topics,
        trust,
        serviceCertificate,
        trusteeCertificates,
        keyStore,
        leastDeltaExponent,
        tokenRetention,
        reservationTimeout,
        clockSkewMillis,
        count,
        setups);
  }
}
