package io.zeph.controller;

import io.zeph.party.internal.kafka.PartyHealth;
import io.zeph.party.internal.runtime.PartyRuntime;
import io.zeph.shared.UnavailableException;
import org.jspecify.annotations.Nullable;

/**
 * Whether a controller can answer, as of its last contact with the brokers.
 *
 * @param problem what keeps it from answering, or null if nothing does
 * @param lag how many offsets of the requests topic it has yet to read
 * @param openWindows the windows of streams for which it is waiting for a set
 * @param suspension what is suspended after a restore and why, or null if nothing is. A controller
 *     stays ready, so that owners can reach it to confirm.
 * @param outage the kind of the problem, if it is a standby or lacks its ledger or key store. One
 *     that holds no ledger counts nothing.
 */
public record ControllerHealth(
    @Nullable String problem,
    long lag,
    int owners,
    int streams,
    int plans,
    int openWindows,
    @Nullable String suspension,
    UnavailableException.@Nullable Reason outage) {
  /** With nothing suspended, and no outage. */
  public ControllerHealth(
      @Nullable String problem, long lag, int owners, int streams, int plans, int openWindows) {
    this(problem, lag, owners, streams, plans, openWindows, null, null);
  }

  static ControllerHealth of(PartyHealth health) {
    PartyRuntime.Size size = health.size();
    return new ControllerHealth(
        health.problem(),
        health.lag(),
        size.owners(),
        size.streams(),
        size.plans(),
        size.openWindows(),
        health.suspension(),
        health.outage());
  }

  /** Whether it waits to take a ledger in PostgreSQL over from another process. */
  public boolean isStandby() {
    return outage == UnavailableException.Reason.STANDBY;
  }

  /** Whether it has no problem. */
  public boolean isReady() {
    return problem == null;
  }
}
