package io.zeph.query.internal.sql;

import io.zeph.query.internal.result.OutputField;
import io.zeph.query.internal.result.ValueFormat;
import io.zeph.shared.internal.schema.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A query whose names are resolved: against a schema, or against another query's rows. */
public sealed interface Bound permits BoundQuery, RowQuery {

  /** Null for a bare SELECT. */
  @Nullable String name();

  /** The text to store. */
  String sql();

  /** The query of a schema that its rows go back to, which may be itself. */
  BoundQuery base();

  default Schema schema() {
    return base().schema();
  }

  /** The fields that come from the query. */
  List<OutputField> outputs();

  RowWindows windows();

  /** For each of its windows, the time in which the windows start that go into it. */
  default RowWindows spans() {
    return windows();
  }

  @Nullable Long startMillis();

  @Nullable Long endMillis();

  @Nullable String topic();

  ValueFormat format();

  boolean emitChanges();
}
