package io.zeph.query.internal.derived;

import io.zeph.query.internal.result.OutputField;
import io.zeph.query.internal.result.Rollup;
import io.zeph.query.internal.result.Share;
import io.zeph.query.internal.result.ShownTotals;
import io.zeph.query.internal.result.Statistic;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.schema.MetadataAttribute;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the totals behind the rows of a query that this one follows from. */
final class TotalsInput implements Input {
  private final BoundQuery query;
  private final Condition filter;
  private final Rollup rollup;

  TotalsInput(BoundQuery query, BoundQuery source) {
    this.query = query;
    filter = Filters.on(Following.labelsOf(source), query.filter());
    rollup = new Rollup(query.projection(), source.projection());
  }

  @Override
  public boolean selects(SourceRow row) {
    return filter.matches(row.labels().getOrDefault(MetadataAttribute.STREAM_ID, ""), row.labels());
  }

  @Override
  public Optional<List<String>> groupBy() {
    return query.disclosure().scope() == Disclosure.Scope.STREAM
        ? Optional.empty()
        : Optional.of(query.groupBy());
  }

  @Override
  public Sum begin() {
    Rollup.Sum sum = rollup.begin();
    return new Sum() {
      @Override
      public Share add(SourceRow row) {
        ShownTotals totals = row.totals();
        return totals == null ? Share.NONE : sum.add(totals, row.window().length());
      }

      @Override
      public @Nullable Object value(OutputField field) {
        return sum.value((Statistic) field);
      }

      @Override
      public @Nullable Object intervals(Function<OutputField, @Nullable Object> source) {
        return sum.intervals(source);
      }
    };
  }
}
