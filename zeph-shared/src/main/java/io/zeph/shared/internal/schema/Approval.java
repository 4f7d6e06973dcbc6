package io.zeph.shared.internal.schema;

import io.zeph.crypto.internal.Bytes;
import java.util.List;
import java.util.Map;

/**
 * What an owner approves with a {@code proved} option. Bounds on prices would not do: a price of
 * 10,001 among prices of 10,000 leaves that tick's reading in the bill's last digits.
 *
 * @param function its hash
 * @param parameters the hash of the only values allowed, or empty if {@code leastTicks} decides
 * @param leastTicks if not 0, any values are allowed under which each class of ticks with equal
 *     parameters has so many readings
 * @param zone of its windows and times of day
 */
public record Approval(Bytes function, Bytes parameters, int leastTicks, String zone) {
  public boolean allows(Map<String, List<Long>> values) {
    return leastTicks > 0 || parameters.equals(Parameters.hash(values));
  }
}
