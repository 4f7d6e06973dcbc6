package io.zeph.controller.internal.token;

import io.zeph.controller.internal.plan.ReleaseTerms;
import io.zeph.crypto.internal.stream.ColumnSpec;
import io.zeph.crypto.internal.stream.CountMac;
import io.zeph.crypto.internal.stream.StreamCipher;
import io.zeph.shared.internal.message.CountLayout;
import io.zeph.shared.internal.message.Mark;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.message.SummedCounts;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Term;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How many readings a stream had in one window, as its device has authenticated. A server that
 * could alter a count would learn from the token what the true one is, or what a shift adds for
 * each.
 */
final class ProvedCounts {
  private final Request request;
  private final ReleaseTerms terms;
  private final Map<Column, long[]> decrypted = new HashMap<>();

  /** The request has counts, and has passed {@link #check}. */
  ProvedCounts(Request request, ReleaseTerms terms) {
    Objects.requireNonNull(request.counts());
    this.request = request;
    this.terms = terms;
  }

  /** Verifies the counts of a request whose seals are good. It decrypts nothing. */
  static @Nullable Refusal check(Request request, Plan plan, ReleaseTerms terms) {
    SummedCounts counts = request.counts();
    boolean due =
        SummedCounts.areNeeded(plan)
            && terms.stream().state().epochs().get(terms.epoch()).provesCounts();
    if (counts == null || !due) {
      return counts == null && !due ? null : Refusal.INVALID_COUNTS;
    }
    List<Mark> marks = request.marks();
    try (CountMac mac =
        new CountMac(terms.stream().auth(terms.epoch()), CountLayout.of(terms.schema()).size())) {
      boolean proved =
          mac.verify(
              marks.get(0).node(),
              marks.get(marks.size() - 1).node(),
              counts.low().array(),
              counts.high().array(),
              counts.mac());
      return proved ? null : Refusal.INVALID_COUNTS;
    }
  }

  /** The readings that went into a row. */
  long of(OutputMap.Row row) {
    return row.cells().stream().mapToLong(cell -> of(row.column(), cell)).sum();
  }

  /** The readings that went into a cell of one of the device's columns. */
  long of(Column column, int cell) {
    // Squares have no count of their own, and a schema has their sums too.
    Column counting =
        column.terms().contains(Term.COUNT)
            ? column
            : Column.sums(column.operands().get(0), column.by(), column.filter());
    return decrypted.computeIfAbsent(counting, this::decrypt)[cell];
  }

  private long[] decrypt(Column column) {
    long[] keys = new long[column.width()];
    try (StreamCipher cipher =
        StreamCipher.create(
            terms.master(),
            terms.stream().name(),
            List.of(new ColumnSpec(column.definition(), column.width())),
            terms.schema().skipTicks())) {
      TokenDraft.addSegments(cipher, request.marks(), keys);
    }
    long[] sums = Objects.requireNonNull(request.counts()).low().array();
    int first =
        CountLayout.of(terms.schema()).countsBefore(terms.schema().columns().indexOf(column));
    long[] counts = new long[column.cells()];
    Arrays.setAll(counts, cell -> sums[first + cell] + keys[column.element(cell, Term.COUNT)]);
    Arrays.fill(keys, 0);
    return counts;
  }
}
