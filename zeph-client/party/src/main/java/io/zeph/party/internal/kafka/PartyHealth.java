package io.zeph.party.internal.kafka;

import io.zeph.party.internal.runtime.PartyRuntime;
import org.jspecify.annotations.Nullable;

/**
 * Whether a party can answer, as of its last contact with the brokers.
 *
 * @param problem what keeps it from answering, or null if nothing does
 * @param lag how many offsets of its topic it has yet to read
 * @param suspension what is suspended after a restore and why, or null if nothing is
 */
public record PartyHealth(
    @Nullable String problem, long lag, PartyRuntime.Size size, @Nullable String suspension) {
  public boolean isReady() {
    return problem == null;
  }
}
