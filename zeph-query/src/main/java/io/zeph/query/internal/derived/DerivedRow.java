package io.zeph.query.internal.derived;

import io.zeph.crypto.internal.Bytes;
import io.zeph.query.internal.result.DerivedShape;
import io.zeph.query.internal.result.Note;
import io.zeph.query.internal.result.OutputField;
import io.zeph.query.internal.result.Row;
import io.zeph.query.internal.result.Share;
import io.zeph.query.internal.sql.Bound;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.shared.internal.plan.Window;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One window and group of a derived query, to which the source's rows are added in the order of
 * time.
 */
public final class DerivedRow {
  private static final String TOO_FEW = "population_below_minimum";
  private static final String OVERFLOW = "could_overflow";

  private final Bound query;
  private final DerivedShape shape;
  private final Input.Sum sum;
  private final Window window;

  /** For each of the source's groups, the fewest contributors in a row that was used. */
  private final Map<Bytes, Integer> contributors = new HashMap<>();

  private final Map<String, String> pseudonyms = new HashMap<>();
  private @Nullable Map<String, String> labels;
  private boolean lacking;
  private boolean overflowed;
  private boolean shifted;
  private boolean perturbed;

  /** Why the first part that is missing altogether is. */
  private @Nullable String reason;

  private long retryUntil;

  DerivedRow(Bound query, DerivedShape shape, Input.Sum sum, Window window, boolean covered) {
    this.query = query;
    this.shape = shape;
    this.sum = sum;
    this.window = window;
    lacking = !covered;
  }

  public void add(SourceRow part) {
    labels = labels == null ? part.labels() : labels;
    pseudonyms.putAll(part.pseudonyms());
    Share share = shareOf(part);
    // An incomplete row counts even if a condition leaves it out, since the whole might pass.
    if (share == Share.SOME
        || share == Share.NONE
        || part.status() == SourceRow.Status.PARTIAL
        || part.status() == SourceRow.Status.UNDECIDED) {
      lacking = true;
      retryUntil = Math.max(retryUntil, part.retryUntil());
    }
    if (share == Share.UNWANTED) {
      return;
    }
    if (share != Share.NONE) {
      contributors.merge(part.group(), part.contributors(), Math::min);
      shifted |= part.shifted();
      perturbed |= part.perturbed();
    } else if (reason == null) {
      reason = part.reason().isEmpty() ? TOO_FEW : part.reason();
    }
  }

  public Window window() {
    return window;
  }

  /** Until when a missing part can come by itself, or 0. */
  public long retryUntil() {
    return retryUntil;
  }

  /** Whether a row that is filtered out is written all the same. */
  public boolean isMarked() {
    return shape.marksFiltered() && !contributors.isEmpty();
  }

  /** It is {@link Row#isFiltered} if it fails HAVING, or WHERE has left it no part. */
  public Row row() {
    long count = contributors.values().stream().mapToLong(each -> each).sum();
    if (overflowed) {
      return withheld(OVERFLOW);
    }
    if (contributors.isEmpty() && reason != null) {
      return withheld(reason);
    }
    if (query instanceof BoundQuery own && count < own.lowerBound()) {
      return withheld(TOO_FEW);
    }
    Map<String, Object> others = new HashMap<>(Map.of(Row.CONTRIBUTORS, count));
    if (contributors.isEmpty() || !shape.passesHaving(this::valueOf)) {
      return shape.row(
          window,
          Row.FILTERED,
          field -> field instanceof OutputField.Label || field instanceof OutputField.Pseudonym,
          this::valueOf,
          others);
    }
    Optional.ofNullable(sum.intervals(this::valueOf))
        .ifPresent(intervals -> others.put(Row.CI95, intervals));
    if (shifted) {
      others.put(Row.SHIFTED, true);
    }
    if (perturbed) {
      others.put(Row.PERTURBED, true);
    }
    return shape.row(
        window,
        lacking ? Row.PARTIAL : Row.RELEASED,
        field -> true,
        this::valueOf,
        withRetry(others));
  }

  public Row withheld(String why) {
    return shape.row(
        window,
        Row.WITHHELD,
        OutputField.Label.class::isInstance,
        this::valueOf,
        withRetry(new HashMap<>(Map.of(Row.REASON, why))));
  }

  /** One of its rows, as further queries read it. */
  public SourceRow asSource(Bytes group, Row row) {
    SourceRow kept = SourceRow.of(group, window, query, row, retryUntil);
    return row.isFiltered() && lacking ? kept.undecided() : kept;
  }

  private Map<String, Object> withRetry(Map<String, Object> fields) {
    if (retryUntil > 0
        && query.outputs().stream()
            .noneMatch(each -> each.name().equals(Note.RETRY_UNTIL.field()))) {
      fields.put(Note.RETRY_UNTIL.field(), Instant.ofEpochMilli(retryUntil));
    }
    return fields;
  }

  private Share shareOf(SourceRow part) {
    try {
      return part.status() == SourceRow.Status.FILTERED
              || part.status() == SourceRow.Status.UNDECIDED
          ? Share.UNWANTED
          : sum.add(part);
    } catch (ArithmeticException e) {
      overflowed = true;
      return Share.NONE;
    }
  }

  private @Nullable Object valueOf(OutputField field) {
    if (field instanceof OutputField.Label label) {
      return label.valueIn(Objects.requireNonNullElse(labels, Map.of()));
    }
    if (field instanceof OutputField.Pseudonym pseudonym) {
      return pseudonyms.get(SourceRow.attributeOf(pseudonym, query));
    }
    if (field instanceof OutputField.WindowBound bound) {
      return bound.end() ? window.end() : window.start();
    }
    return sum.value(field);
  }
}
