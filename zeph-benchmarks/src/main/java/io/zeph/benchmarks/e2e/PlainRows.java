package io.zeph.benchmarks.e2e;

import io.zeph.crypto.internal.Bytes;
import io.zeph.query.internal.result.CellThreshold;
import io.zeph.query.internal.result.Release;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.shared.internal.plan.Cell;
import io.zeph.shared.internal.plan.CellWords;
import io.zeph.shared.internal.plan.Cells;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.HolderBit;
import io.zeph.shared.internal.plan.Opening;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.MetadataAttribute;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Turns a plain total in the schema's layout into the row that a query gives for it. */
final class PlainRows {
  private final BoundQuery query;
  private final Map<Bytes, Integer> offsets = new HashMap<>();

  PlainRows(BoundQuery query) {
    this.query = query;
    int offset = 0;
    for (Column column : query.schema().columns()) {
      offsets.put(column.id(), offset);
      offset += column.width();
    }
  }

  String json(String stream, long start, long[] total, int contributors) {
    long[] output = open(query.disclosure(), total, query.disclosure().outputWidth());
    return json(stream, start, new Release(output, contributors, 1, 1, List.of()));
  }

  /**
   * The row of a population with small cells suppressed, from each stream's total.
   *
   * @param owners how many of those streams each owner has
   */
  String suppressedJson(long start, long[] total, long[][] byStream, Collection<Integer> owners) {
    Cells cells = query.projection().cells();
    long[] output = open(cells.counted().disclosure(), total, cells.outputWidth());
    int word = output.length - cells.bits().size();
    for (HolderBit bit : cells.bits()) {
      output[word++] =
          Arrays.stream(byStream).mapToLong(own -> bit.of(cell -> count(cell, own))).sum();
    }
    CellThreshold threshold =
        CellThreshold.of(
            CellWords.THRESHOLD,
            owners.stream().map(streams -> new CellThreshold.Holder(streams, streams)).toList(),
            0,
            Long.MAX_VALUE);
    return json("", start, new Release(output, owners.size(), 1, 1, List.of(), threshold));
  }

  private long count(Cell cell, long[] total) {
    int first = offsetOf(cell.columnId());
    return cell.countElements().stream().mapToLong(element -> total[first + element]).sum();
  }

  private long[] open(Disclosure disclosure, long[] total, int width) {
    long[] output = new long[width];
    int at = 0;
    for (Opening opening : disclosure.openings()) {
      opening.addRows(total, offsetOf(opening.column()), output, at);
      at += opening.rows().size();
    }
    return output;
  }

  private int offsetOf(Bytes column) {
    return Objects.requireNonNull(offsets.get(column));
  }

  private String json(String stream, long start, Release release) {
    return query
        .projection()
        .released(
            Map.of(MetadataAttribute.STREAM_ID, stream),
            query.disclosure().windows().at(start),
            release)
        .json();
  }
}
