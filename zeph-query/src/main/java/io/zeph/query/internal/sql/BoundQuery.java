package io.zeph.query.internal.sql;

import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.query.internal.result.Note;
import io.zeph.query.internal.result.OutputField;
import io.zeph.query.internal.result.Projection;
import io.zeph.query.internal.result.ValueFormat;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.schema.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A query whose names are resolved against a schema.
 *
 * @param name null for a bare SELECT
 * @param sql the text to store, from which {@link Binder#bindStored} gives this query again
 * @param groupBy the schema's metadata names; empty unless the scope is a population
 * @param lowerBound the fewest owners for a result; 0 if the query names none
 * @param upperBound the most streams in a group; {@link Integer#MAX_VALUE} if the query names none
 * @param steps how many of the disclosure's windows make up a row's; 1 unless it is hopping
 * @param lateMillis how long a closed window still takes late streams and answers
 * @param startMillis no window starts earlier; it can lie inside a window
 * @param endMillis no window ends later; it can lie inside a window
 * @param topic where rows go, if the query names a topic
 * @param recipient the only one who can open the rows, if the query names one
 * @param derivable whether it may be answered from another query's totals
 */
public record BoundQuery(
    @Nullable String name,
    String sql,
    Schema schema,
    Disclosure disclosure,
    Condition filter,
    List<String> groupBy,
    int lowerBound,
    int upperBound,
    int steps,
    long graceMillis,
    long lateMillis,
    @Nullable Long startMillis,
    @Nullable Long endMillis,
    @Nullable String topic,
    ValueFormat format,
    @Nullable PublicKeys recipient,
    boolean derivable,
    Projection projection)
    implements Bound {
  public BoundQuery {
    groupBy = List.copyOf(groupBy);
  }

  /** Whether late streams revise a window's released row. */
  @Override
  public boolean emitChanges() {
    return projection.has(Note.REVISION);
  }

  /** The disclosure, resolved against the query's schema. */
  public OutputMap outputMap() {
    return projection.outputMap();
  }

  @Override
  public BoundQuery base() {
    return this;
  }

  @Override
  public List<OutputField> outputs() {
    return projection.outputs();
  }

  @Override
  public RowWindows windows() {
    return new RowWindows(disclosure.windows(), steps);
  }
}
