package io.zeph.shared.internal.plan;

import java.util.List;

/**
 * What a query decrypts in each window, whoever takes part. The output is a vector: the totals of
 * each {@link Opening} in order, and then one number for each pseudonym.
 *
 * @param pseudonyms the fields, or the stream id, that a secret label stands in for
 * @param rawAttributes the attributes whose single readings are opened
 * @param epsilonMicros the cost of a window in millionths; 0 for exact results
 */
public record Disclosure(
    String schema,
    long tickMillis,
    int maxEventsPerTick,
    Scope scope,
    List<Opening> openings,
    List<String> pseudonyms,
    List<String> rawAttributes,
    Windows windows,
    long epsilonMicros) {

  public enum Scope {
    /** Only the total of many owners opens. */
    POPULATION,
    /** One stream's statistics open. */
    STREAM,
    /** One stream's readings open. */
    EVENTS
  }

  public Disclosure {
    openings = List.copyOf(openings);
    pseudonyms = List.copyOf(pseudonyms);
    rawAttributes = List.copyOf(rawAttributes);
  }

  public boolean noisy() {
    return epsilonMicros != 0;
  }

  /** Whether only the number of owners protects each of them. */
  public boolean isExactPopulation() {
    return scope == Scope.POPULATION && !noisy();
  }

  Disclosure with(List<Opening> others) {
    return new Disclosure(
        schema,
        tickMillis,
        maxEventsPerTick,
        scope,
        others,
        pseudonyms,
        rawAttributes,
        windows,
        epsilonMicros);
  }

  public int rowCount() {
    int rows = 0;
    for (Opening opening : openings) {
      rows += opening.rows().size();
    }
    return rows;
  }

  public int outputWidth() {
    return rowCount() + pseudonyms.size();
  }
}
