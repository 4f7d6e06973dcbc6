package io.zeph.query.internal.derived;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.query.internal.result.DerivedShape;
import io.zeph.query.internal.result.Having;
import io.zeph.query.internal.result.Row;
import io.zeph.query.internal.sealed.QuerySource;
import io.zeph.query.internal.sql.Binder;
import io.zeph.query.internal.sql.Bound;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.query.internal.sql.RowQuery;
import io.zeph.query.internal.sql.RowWindows;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** How one query's rows are made from another's. It is thread-safe. */
public final class Derivation {
  private static final int GROUP_ID_LENGTH = 16;
  private static final long LARGEST_CLOCK_CHANGE = Duration.ofHours(2).toMillis();

  private final Bound query;
  private final Bound source;
  private final Input input;
  private final DerivedShape shape;

  /**
   * The query must name the source or {@link Following follow} from it. A hopping query can be its
   * own source, and then reads its steps.
   */
  public Derivation(Bound query, Bound source) {
    this.query = query;
    this.source = source;
    input =
        query instanceof RowQuery rows
            ? new ValuesInput(rows)
            : new TotalsInput(query.base(), source.base());
    Having having =
        query instanceof RowQuery rows ? rows.having() : query.base().projection().having();
    Disclosure origin = source.base().disclosure();
    shape =
        new DerivedShape(
            Objects.requireNonNullElse(query.name(), "Query"),
            query.outputs(),
            having,
            origin.scope(),
            readsTotals() && origin.noisy(),
            query.emitChanges());
  }

  /**
   * Binds a launched query again, from the texts of its sources from the first on, and then its
   * own.
   */
  public static Derivation of(List<QuerySource> lineage) {
    Bound query = Binder.bindStored(lineage.get(0).sql(), schemaOf(lineage.get(0)));
    Bound source = query;
    for (QuerySource next : lineage.subList(1, lineage.size())) {
      source = query;
      query = Binder.bindStored(next.sql(), schemaOf(next), source);
    }
    return new Derivation(query, source);
  }

  public Bound query() {
    return query;
  }

  /**
   * How long before its border a row of the source can start, if older time-zone data gave it. A
   * day must not go to the month before for that.
   */
  public long leadMillis() {
    Windows parts = source.windows().step();
    return parts.isRegional() && parts.size().leastMillis() >= Duration.ofDays(1).toMillis()
        ? LARGEST_CLOCK_CHANGE
        : 0;
  }

  public DerivedShape shape() {
    return shape;
  }

  public RowWindows spans() {
    return query.spans();
  }

  public boolean readsTotals() {
    return query instanceof BoundQuery;
  }

  /** What it reads of its source, in words. */
  public String input() {
    if (!readsTotals()) {
      return "rows";
    }
    return source.base().disclosure().noisy() ? "noisy totals" : "totals";
  }

  /** The group that a row of the source belongs to, unless the query leaves it out. */
  public Optional<Bytes> groupOf(SourceRow row) {
    return input.selects(row)
        ? Optional.of(
            input.groupBy().map(attributes -> idOf(attributes, row.labels())).orElse(row.group()))
        : Optional.empty();
  }

  /**
   * The time that whole windows of the source fill. It is all of a span, unless a zone's rules have
   * changed since the launch.
   */
  public Window wholePartsOf(Window span) {
    Windows parts = source.windows().step();
    return new Window(parts.firstFrom(span.start()).start(), parts.at(span.end()).start());
  }

  /**
   * Starts the row of one window.
   *
   * @param covered whether the source ran for all of the window's time
   */
  public DerivedRow begin(long start, boolean covered) {
    return new DerivedRow(query, shape, input.begin(), query.windows().from(start), covered);
  }

  public byte[] encode(Row row, int revision) {
    return shape.encode(row, revision, query.format());
  }

  private static Bytes idOf(List<String> attributes, Map<String, String> labels) {
    byte[][] values =
        attributes.stream()
            .filter(labels::containsKey)
            .map(name -> Hashes.frame(name, Bytes.utf8(labels.getOrDefault(name, "")).toArray()))
            .toArray(byte[][]::new);
    return Hashes.sha256("zeph/v1/derived-group", values).prefix(GROUP_ID_LENGTH);
  }

  private static Schema schemaOf(QuerySource source) {
    return SchemaParser.parse("schema", source.schemaYaml());
  }
}
