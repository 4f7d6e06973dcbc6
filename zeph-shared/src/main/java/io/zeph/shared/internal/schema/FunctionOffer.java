package io.zeph.shared.internal.schema;

import io.zeph.crypto.internal.Bytes;

/**
 * The terms of a {@code proved} option.
 *
 * @param function with the option's own values for its parameters
 * @param leastTicks see {@link Approval}
 * @param zone of its windows and times of day
 */
public record FunctionOffer(ProvedFunction function, int leastTicks, String zone) {
  public Approval approval() {
    return new Approval(
        function.hash(),
        leastTicks > 0 ? Bytes.EMPTY : Parameters.hash(function.parameters()),
        leastTicks,
        zone);
  }
}
