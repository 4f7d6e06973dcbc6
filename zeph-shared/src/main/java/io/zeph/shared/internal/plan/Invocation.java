package io.zeph.shared.internal.plan;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.schema.Parameters;
import java.util.List;
import java.util.Map;

/**
 * A query's call of a proved function.
 *
 * @param function its hash
 * @param parameters the values of all its parameters
 * @param outputs how many numbers it gives
 */
public record Invocation(Bytes function, Map<String, List<Long>> parameters, int outputs) {
  public Invocation {
    parameters = Parameters.copyOf(parameters);
  }
}
