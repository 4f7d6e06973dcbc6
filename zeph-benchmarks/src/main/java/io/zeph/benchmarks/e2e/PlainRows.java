package io.zeph.benchmarks.e2e;

import io.zeph.server.internal.result.Release;
import io.zeph.server.internal.sql.BoundQuery;
import io.zeph.shared.internal.plan.Opening;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.MetadataAttribute;
import java.util.List;
import java.util.Map;

/** Turns a plain total in the schema's layout into the row that a query gives for it. */
final class PlainRows {
  private final BoundQuery query;
  private final int[] offsets;

  PlainRows(BoundQuery query) {
    this.query = query;
    List<Column> all = query.schema().columns();
    offsets =
        query.outputMap().columns().stream()
            .mapToInt(
                column ->
                    all.subList(0, all.indexOf(column)).stream().mapToInt(Column::width).sum())
            .toArray();
  }

  String json(String stream, long start, long[] total, int contributors) {
    long[] output = new long[query.disclosure().outputWidth()];
    int at = 0;
    for (int i = 0; i < offsets.length; i++) {
      Opening opening = query.disclosure().openings().get(i);
      opening.addRows(total, offsets[i], output, at);
      at += opening.rows().size();
    }
    return query
        .projection()
        .released(
            Map.of(MetadataAttribute.STREAM_ID, stream),
            new Window(start, start + Workload.WINDOW_MILLIS),
            new Release(output, contributors, 1, 1, List.of()))
        .json();
  }
}
