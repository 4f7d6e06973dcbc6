package io.zeph.shared.internal.plan;

import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Frozen;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a query decrypts in each window, whoever takes part. The output is a vector: the totals of
 * each {@link Opening} in order or a proved function's outputs, and then one number for each
 * pseudonym.
 *
 * @param pseudonyms the fields, or the stream id, that a secret label stands in for
 * @param rawAttributes the attributes whose single readings are opened
 * @param epsilonMicros the cost of a window in millionths; 0 for exact results
 * @param invocation null unless the query calls a proved function
 */
@Changed(in = 2, was = Disclosure.DisclosureV1.class)
public record Disclosure(
    String schema,
    long tickMillis,
    int maxEventsPerTick,
    Scope scope,
    List<Opening> openings,
    List<String> pseudonyms,
    List<String> rawAttributes,
    Windows windows,
    long epsilonMicros,
    @Nullable Invocation invocation) {
  public enum Scope {
    /** Only the total of many owners opens. */
    POPULATION,
    /** One stream's statistics open. */
    STREAM,
    /** One stream's readings open. */
    EVENTS
  }

  record DisclosureV1(
      String schema,
      long tickMillis,
      int maxEventsPerTick,
      Scope scope,
      List<Opening> openings,
      List<String> pseudonyms,
      List<String> rawAttributes,
      Windows windows,
      long epsilonMicros)
      implements Frozen<Disclosure> {
    DisclosureV1(Disclosure now) {
      this(
          now.schema,
          now.tickMillis,
          now.maxEventsPerTick,
          now.scope,
          now.openings,
          now.pseudonyms,
          now.rawAttributes,
          now.windows,
          now.epsilonMicros);
    }

    @Override
    public Disclosure upgrade() {
      return new Disclosure(
          schema,
          tickMillis,
          maxEventsPerTick,
          scope,
          openings,
          pseudonyms,
          rawAttributes,
          windows,
          epsilonMicros);
    }
  }

  /** One that calls no proved function. */
  public Disclosure(
      String schema,
      long tickMillis,
      int maxEventsPerTick,
      Scope scope,
      List<Opening> openings,
      List<String> pseudonyms,
      List<String> rawAttributes,
      Windows windows,
      long epsilonMicros) {
    this(
        schema,
        tickMillis,
        maxEventsPerTick,
        scope,
        openings,
        pseudonyms,
        rawAttributes,
        windows,
        epsilonMicros,
        null);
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
        epsilonMicros,
        invocation);
  }

  public int rowCount() {
    int rows = invocation == null ? 0 : invocation.outputs();
    for (Opening opening : openings) {
      rows += opening.rows().size();
    }
    return rows;
  }

  public int outputWidth() {
    return rowCount() + pseudonyms.size();
  }
}
