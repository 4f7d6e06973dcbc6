package io.zeph.query.internal.derived;

import io.zeph.crypto.internal.Bytes;
import io.zeph.query.internal.result.OutputField;
import io.zeph.query.internal.result.Row;
import io.zeph.query.internal.result.ShownTotals;
import io.zeph.query.internal.sealed.RowPart;
import io.zeph.query.internal.sql.Bound;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.shared.internal.plan.Distortion;
import io.zeph.shared.internal.plan.Window;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A row as derived queries read it. It holds only what the row has published, and the totals behind
 * that.
 *
 * @param group tells the query's groups apart, also those whose rows have no label
 * @param reason why it is withheld, or empty
 * @param retryUntil until when a missing part can come by itself, or 0
 * @param labels the metadata that the row shows, by the schema's names
 * @param pseudonyms by the attribute that each stands in for
 * @param values its other fields in JSON, or empty
 */
public record SourceRow(
    Bytes group,
    Window window,
    Status status,
    int contributors,
    String reason,
    long retryUntil,
    Map<String, String> labels,
    Map<String, String> pseudonyms,
    boolean shifted,
    boolean perturbed,
    String values,
    @Nullable ShownTotals totals) {
  private static final int FIXED_BYTES = 200;

  public enum Status {
    RELEASED,
    PARTIAL,
    WITHHELD,

    /** It has no values, and none are missing: HAVING has left it out. */
    FILTERED,

    /** A condition has left it out while a part is missing, with which it might pass. */
    UNDECIDED
  }

  /** A row of a query that is not sealed. Its fields say what it shows. */
  public static SourceRow of(Bytes group, Window window, Bound query, Row row, long retryUntil) {
    Map<String, String> labels = new TreeMap<>();
    Map<String, String> pseudonyms = new TreeMap<>();
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    for (OutputField output : query.outputs()) {
      Object value = row.get(output.name());
      if (value != null && output instanceof OutputField.Label label) {
        labels.put(label.attribute(), value.toString());
      } else if (value != null && output instanceof OutputField.Pseudonym pseudonym) {
        pseudonyms.put(attributeOf(pseudonym, query), value.toString());
      } else if (value != null) {
        values.put(output.name(), value);
      }
    }
    Optional.ofNullable(row.get(Row.SUPPRESSED))
        .ifPresent(names -> values.put(Row.SUPPRESSED, names));
    return new SourceRow(
        group,
        window,
        Status.valueOf(row.text(Row.STATUS).toUpperCase(Locale.ROOT)),
        row.get(Row.CONTRIBUTORS) instanceof Long count ? count.intValue() : 0,
        row.text(Row.REASON),
        retryUntil,
        labels,
        pseudonyms,
        Boolean.TRUE.equals(row.get(Row.SHIFTED)),
        Boolean.TRUE.equals(row.get(Row.PERTURBED)),
        new Row(values).json(),
        null);
  }

  static String attributeOf(OutputField.Pseudonym pseudonym, Bound query) {
    return query.base().disclosure().pseudonyms().get(pseudonym.index());
  }

  /**
   * The row with the totals behind it. It counts as released, since HAVING is not for the steps of
   * a hopping query.
   */
  public SourceRow withTotals(BoundQuery query, List<RowPart> parts) {
    List<Distortion> distortions =
        parts.stream().flatMap(part -> part.distortions().stream()).toList();
    return new SourceRow(
        group,
        window,
        Status.RELEASED,
        contributors,
        reason,
        retryUntil,
        labels,
        pseudonyms,
        distortions.stream().anyMatch(each -> each.shift() != 0),
        distortions.stream().anyMatch(each -> each.perturb() != 0),
        values,
        RowPart.shown(query, parts));
  }

  /** In place of a filtered row that lacks a part. */
  SourceRow undecided() {
    return new SourceRow(
        group,
        window,
        Status.UNDECIDED,
        0,
        "",
        retryUntil,
        labels,
        Map.of(),
        false,
        false,
        "",
        null);
  }

  public SourceRow withoutValues() {
    return with("", totals);
  }

  public SourceRow withoutTotals() {
    return with(values, null);
  }

  public SourceRow withheld(String why) {
    return new SourceRow(
        group, window, Status.WITHHELD, 0, why, 0, labels, Map.of(), false, false, "", null);
  }

  /** No encoding of it is longer. */
  public long mostBytes() {
    return FIXED_BYTES
        + Bytes.utf8(values + labels + pseudonyms).length()
        + 4L * (labels.size() + pseudonyms.size())
        + (totals == null ? 0 : 10L * totals.totals().length() + 5L * totals.hidden().size());
  }

  private SourceRow with(String json, @Nullable ShownTotals shown) {
    return new SourceRow(
        group,
        window,
        status,
        contributors,
        reason,
        retryUntil,
        labels,
        pseudonyms,
        shifted,
        perturbed,
        json,
        shown);
  }
}
