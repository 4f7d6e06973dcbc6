package io.zeph.party.internal.kafka;

import io.zeph.party.internal.runtime.PartyRuntime;
import io.zeph.shared.UnavailableException;
import io.zeph.shared.ZephException;
import org.jspecify.annotations.Nullable;

/**
 * Whether a party can answer, as of its last contact with the brokers.
 *
 * @param problem what keeps it from answering, or null if nothing does
 * @param lag how many offsets of its topic it has yet to read
 * @param suspension what is suspended after a restore and why, or null if nothing is
 * @param outage the kind of the problem, if it has a code of its own
 */
public record PartyHealth(
    @Nullable String problem,
    long lag,
    PartyRuntime.Size size,
    @Nullable String suspension,
    UnavailableException.@Nullable Reason outage) {
  /** Of a party that holds no ledger. */
  static final PartyHealth IDLE = new PartyHealth(null, 0, new PartyRuntime.Size(0, 0, 0, 0), null);

  PartyHealth(
      @Nullable String problem, long lag, PartyRuntime.Size size, @Nullable String suspension) {
    this(problem, lag, size, suspension, null);
  }

  PartyHealth with(ZephException cause) {
    return new PartyHealth(
        cause.getMessage(),
        lag,
        size,
        suspension,
        cause instanceof UnavailableException known ? known.reason() : null);
  }

  public boolean isReady() {
    return problem == null;
  }
}
