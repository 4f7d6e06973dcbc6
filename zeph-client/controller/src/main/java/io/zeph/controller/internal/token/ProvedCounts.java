package io.zeph.controller.internal.token;

import io.zeph.controller.internal.plan.OpenedColumns;
import io.zeph.controller.internal.plan.ReleaseTerms;
import io.zeph.crypto.internal.stream.ColumnSet;
import io.zeph.shared.internal.message.Mark;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.message.SummedCounts;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Term;
import java.util.IdentityHashMap;
import java.util.List;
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
  private long @Nullable [] openedKeys;

  /** Those of other columns, which have the counts of opened ones. */
  private @Nullable IdentityHashMap<ColumnSet, long[]> otherKeys;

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
    boolean proved =
        terms
            .keys()
            .verifyCounts(
                terms.columns().countsInRecord(),
                marks.get(0).node(),
                marks.get(marks.size() - 1).node(),
                counts.low().array(),
                counts.high().array(),
                counts.mac());
    return proved ? null : Refusal.INVALID_COUNTS;
  }

  /** The readings that went into a row. */
  long of(OutputMap.Row row) {
    return of(row.column(), row.cells());
  }

  /** The readings that went into some cells of one of the device's columns. */
  long of(Column column, List<Integer> cells) {
    OpenedColumns.Counts place = terms.columns().countsOf(column);
    long[] sums = Objects.requireNonNull(request.counts()).low().array();
    long[] keys = keysOf(place.keys());
    long total = 0;
    for (int cell : cells) {
      total +=
          sums[place.firstCount() + cell]
              + keys[place.firstKey() + place.column().element(cell, Term.COUNT)];
    }
    return total;
  }

  /** The window's keys for the opened columns, which a token needs too. */
  long[] openedKeys() {
    if (openedKeys == null) {
      openedKeys = derive(terms.columns().keys());
    }
    return openedKeys;
  }

  private long[] keysOf(ColumnSet columns) {
    if (columns.equals(terms.columns().keys())) {
      return openedKeys();
    }
    if (otherKeys == null) {
      otherKeys = new IdentityHashMap<>(1);
    }
    return otherKeys.computeIfAbsent(columns, this::derive);
  }

  private long[] derive(ColumnSet columns) {
    long[] words = new long[columns.width()];
    TokenDraft.addSegments(terms.keys(), columns, request.marks(), words);
    return words;
  }
}
