package io.zeph.query.internal.sql;

import io.zeph.query.internal.result.Aggregate;
import io.zeph.query.internal.result.Computed;
import io.zeph.query.internal.result.Having;
import io.zeph.query.internal.result.OutputField;
import io.zeph.query.internal.result.ValueFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A query whose FROM clause names another query, and that reads that one's rows.
 *
 * @param groupBy labels and pseudonyms of the source
 * @param aggregates none if each row of the source gives one row
 * @param spans differs from the windows only if it takes those over from a hopping source
 */
public record RowQuery(
    @Nullable String name,
    String sql,
    String sourceName,
    Bound source,
    List<OutputField> outputs,
    @Nullable Computed where,
    List<OutputField> groupBy,
    List<Aggregate> aggregates,
    @Nullable Having having,
    RowWindows windows,
    RowWindows spans,
    @Nullable Long startMillis,
    @Nullable Long endMillis,
    @Nullable String topic,
    ValueFormat format,
    boolean emitChanges)
    implements Bound {
  @Override
  public BoundQuery base() {
    return source.base();
  }

  /** Whether each row is of one group of the source. */
  public boolean keepsGroups() {
    return aggregates.isEmpty()
        || groupBy.stream().anyMatch(field -> RowLeaves.tellsStream(field, source));
  }
}
