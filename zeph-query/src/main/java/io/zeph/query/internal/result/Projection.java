package io.zeph.query.internal.result;

import io.zeph.query.internal.expression.Suppressed;
import io.zeph.shared.internal.plan.Cells;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Distortion;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.schema.Budget;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Turns a window's decrypted totals into a query's rows. It is thread-safe, and takes any totals
 * without throwing: a dishonest party can make them garbage.
 *
 * <p>Labels are a group's values by the schema's metadata names; for one stream they are its id and
 * all its metadata. A missing value is absent.
 */
public final class Projection {
  private final OutputMap map;
  private final Disclosure disclosure;
  private final List<OutputField> outputs;
  private final @Nullable Having having;
  private final List<OutputField> sources;

  /** Also those that only an expression reads, since it can show them. */
  private final List<Statistic> statistics;

  /** By a computed field's name, the statistic whose interval it follows. */
  private final Map<String, Statistic> followed = new HashMap<>();

  private final Set<Note> notes;
  private final boolean firstSchema;
  private final Layout layout;
  private final ShownSeries shownSeries;
  private final NoiseMargins noise;
  private final Cells cells;

  /** Null if no cell can be small. */
  private final @Nullable SmallCells smallCells;

  private final List<String> fields;
  private final AvroRows avro;

  /**
   * The map must have the openings of the {@link Layout} of the {@link OutputField#sources}.
   *
   * @param firstSchema whether rows keep the Avro schema of 0.1.0, without which a running consumer
   *     could not decode them
   */
  public Projection(
      String query,
      OutputMap map,
      Cells cells,
      List<OutputField> outputs,
      @Nullable Having having,
      Set<Note> notes,
      boolean firstSchema) {
    this.map = map;
    this.firstSchema = firstSchema;
    this.notes = Set.copyOf(notes);
    this.disclosure = map.disclosure();
    this.outputs = List.copyOf(outputs);
    this.having = having;
    this.sources = OutputField.sources(outputs, having);
    this.statistics =
        sources.stream().filter(Statistic.class::isInstance).map(Statistic.class::cast).toList();
    for (OutputField output : outputs) {
      if (output instanceof Computed computed) {
        computed.followed().ifPresent(statistic -> followed.put(computed.name(), statistic));
      }
    }
    this.layout = new Layout(sources);
    this.shownSeries = new ShownSeries(this, statistics, layout);
    this.noise = new NoiseMargins(map);
    Map<String, Schema> types =
        Fields.types(query, disclosure.scope(), disclosure.noisy(), outputs, notes);
    this.cells = cells;
    this.smallCells = cells.bits().isEmpty() ? null : new SmallCells(cells, statistics);
    if (smallCells != null && !firstSchema) {
      Fields.allowSuppression(types, outputs);
    }
    if (disclosure.invocation() != null) {
      Fields.markProved(types);
    }
    this.fields = List.copyOf(types.keySet());
    this.avro = new AvroRows(AvroRows.recordOf(query + "Row", types));
  }

  public Row released(Map<String, String> labels, Window window, Release release) {
    return released(labels, window, List.of(release), release.contributors());
  }

  /**
   * The row of the sum of some releases from disjoint sets of streams.
   *
   * <p>Two revisions of a row differ by one part. So a cell is left out if any part alone would
   * leave it out, however large the sum is.
   *
   * <p>A row that does not pass HAVING is {@link Row#isFiltered}.
   */
  public Row released(
      Map<String, String> labels, Window window, List<Release> parts, int contributors) {
    long[] sum = new long[disclosure.rowCount()];
    double shape = 0;
    BitSet suppressed = suppressedIn(parts);
    List<Distortion> distortions = new ArrayList<>();
    for (Release part : parts) {
      Arrays.setAll(sum, word -> sum[word] + part.output()[word]);
      shape += NoiseMargins.shape(part.noiseShares(), part.honest());

      distortions.addAll(part.distortions());
    }
    WindowTotals totals = totals(sum, window.length(), shape);
    Function<OutputField, @Nullable Object> source =
        field -> {
          if (field instanceof OutputField.WindowBound bound) {
            return bound.end() ? window.end() : window.start();
          }
          return field instanceof Statistic statistic
              ? shown(statistic, totals, suppressed)
              : identity(field, labels, parts.get(0).output());
        };
    boolean kept = having == null || Boolean.TRUE.equals(having.condition().value(source));
    Map<String, @Nullable Object> row = begin(window, kept ? Row.RELEASED : Row.FILTERED);
    row.put(Row.CONTRIBUTORS, (long) contributors);
    for (OutputField output : outputs) {
      if (kept || output instanceof OutputField.Label || output instanceof OutputField.Pseudonym) {
        row.put(output.name(), valueOf(output, source));
      }
    }
    if (!kept) {
      return new Row(row);
    }
    nameSuppressed(row);
    if (disclosure.invocation() != null) {
      row.put(Row.PROVED, true);
    }
    if (disclosure.noisy()) {
      row.put(
          Row.EPSILON, Numbers.real(BigDecimal.valueOf(disclosure.epsilonMicros(), Budget.SCALE)));
      row.put(Row.CI95, intervals(unused -> totals, source));
    }
    if (distortions.stream().anyMatch(each -> each.shift() != 0)) {
      row.put(Row.SHIFTED, true);
    }
    if (distortions.stream().anyMatch(each -> each.perturb() != 0)) {
      row.put(Row.PERTURBED, true);
    }
    return new Row(row);
  }

  public Row withheld(Map<String, String> labels, Window window, String reason) {
    Map<String, @Nullable Object> row = begin(window, Row.WITHHELD);
    row.put(Row.REASON, reason);
    addLabels(labels, row);
    return new Row(row);
  }

  public Row sealed(Map<String, String> labels, Window window, int contributors, String payload) {
    Map<String, @Nullable Object> row = begin(window, Row.SEALED);
    row.put(Row.CONTRIBUTORS, (long) contributors);
    addLabels(labels, row);
    row.put(Row.SEALED, payload);
    return new Row(row);
  }

  /** A window's row with those notes that have a value and that this query's rows have. */
  public Row annotated(Row row, RowNotes values) {
    Map<String, @Nullable Object> rest = new LinkedHashMap<>(row.values());
    for (Note note : notes) {
      Object value = values.valueOf(note);
      if (value != null) {
        rest.put(note.field(), value);
      }
    }
    Map<String, @Nullable Object> ordered = new LinkedHashMap<>();
    fields.stream().filter(rest::containsKey).forEach(name -> ordered.put(name, rest.remove(name)));
    ordered.putAll(rest);
    return new Row(ordered);
  }

  public boolean has(Note note) {
    return notes.contains(note);
  }

  /** One raw reading, from its encoded values by the schema's attribute names. */
  public Row event(
      Map<String, String> labels,
      long timeMillis,
      Map<String, @Nullable Long> encodedValues,
      long[] pseudonymWords) {
    Map<String, @Nullable Object> row = new LinkedHashMap<>();
    row.put(Row.TIME, Instant.ofEpochMilli(timeMillis));
    Function<OutputField, @Nullable Object> source =
        field -> {
          if (!(field instanceof OutputField.Reading reading)) {
            return identity(field, labels, pseudonymWords);
          }
          Long value = encodedValues.get(reading.attribute().name());
          return value == null ? null : Numbers.decode(reading.attribute(), value);
        };
    outputs.forEach(output -> row.put(output.name(), valueOf(output, source)));
    return new Row(row);
  }

  public OutputMap outputMap() {
    return map;
  }

  public Cells cells() {
    return cells;
  }

  /** The fields that come from the query. */
  public List<OutputField> outputs() {
    return outputs;
  }

  /** All that the fields and HAVING read, selected or not. None is {@link Computed}. */
  public List<OutputField> sources() {
    return sources;
  }

  public ShownSeries shownSeries() {
    return shownSeries;
  }

  public @Nullable Having having() {
    return having;
  }

  public boolean hasHaving() {
    return having != null;
  }

  /** Whether the query asks for the rows that are {@link Row#isFiltered}. */
  public boolean marksFiltered() {
    return having != null && having.marks();
  }

  /** Every field that a row can have, in order. */
  public List<String> fields() {
    return fields;
  }

  /** The fields of rows that never get these notes. */
  public List<String> fieldsWithout(Note... absent) {
    List<String> left = new ArrayList<>(fields);
    Arrays.stream(absent).filter(notes::contains).forEach(note -> left.remove(note.field()));
    return left;
  }

  public byte[] encode(Row row, ValueFormat format) {
    return format.encode(row, avro);
  }

  public Schema avroSchema() {
    return avro.schema();
  }

  /** A line for each statistic on the noise from n shares, h of them honest; none if exact. */
  public List<String> describeNoise(int n, int h) {
    if (!disclosure.noisy()) {
      return List.of();
    }
    WindowTotals totals =
        totals(new long[0], disclosure.windows().size().mostMillis(), NoiseMargins.shape(n, h));
    return statistics.stream()
        .map(each -> each.name() + ": " + noiseOf(each, totals))
        .distinct()
        .toList();
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Projection that
        && disclosure.equals(that.disclosure)
        && outputs.equals(that.outputs)
        && Objects.equals(having, that.having)
        && avroSchema().equals(that.avroSchema());
  }

  @Override
  public int hashCode() {
    return Objects.hash(disclosure, fields);
  }

  /** For each statistic, a value that has {@link Suppressed} where the row of these parts has. */
  Function<Statistic, @Nullable Object> gaps(List<Release> parts) {
    BitSet suppressed = suppressedIn(parts);
    return statistic ->
        suppressed.isEmpty()
            ? null
            : shown(statistic, totals(parts.get(0).output(), 0, 0), suppressed);
  }

  private BitSet suppressedIn(List<Release> parts) {
    BitSet suppressed = new BitSet();
    for (Release part : parts) {
      CellThreshold threshold = part.threshold();
      if (smallCells != null && threshold != null) {
        suppressed.or(smallCells.suppressed(part.output(), threshold));
      }
    }
    return suppressed;
  }

  private @Nullable Object shown(Statistic statistic, WindowTotals totals, BitSet suppressed) {
    Object value = statistic.value(totals);
    if (smallCells == null || !smallCells.affects(statistic, suppressed)) {
      return value;
    }
    return firstSchema && Fields.isArrayOfSums(statistic)
        ? Suppressed.VALUE
        : smallCells.without(statistic, value, suppressed);
  }

  private static @Nullable Object valueOf(
      OutputField output, Function<OutputField, @Nullable Object> source) {
    return output instanceof Computed computed ? computed.value(source) : source.apply(output);
  }

  /** Turns each {@link Suppressed} into null, and lists the fields that had one. */
  static void nameSuppressed(Map<String, @Nullable Object> row) {
    List<String> names = new ArrayList<>();
    for (Map.Entry<String, @Nullable Object> field : row.entrySet()) {
      if (field.getValue() == Suppressed.VALUE) {
        names.add(field.getKey());
        field.setValue(null);
      } else if (field.getValue() instanceof List<?> entries
          && entries.contains(Suppressed.VALUE)) {
        names.add(field.getKey());
        List<@Nullable Object> left = new ArrayList<>(entries);
        Collections.replaceAll(left, Suppressed.VALUE, null);
        field.setValue(Collections.unmodifiableList(left));
      }
    }
    // A query that 0.1.0 launched can have a field of that name.
    if (!names.isEmpty() && !row.containsKey(Row.SUPPRESSED)) {
      row.put(Row.SUPPRESSED, List.copyOf(names));
    }
  }

  private static String noiseOf(Statistic statistic, WindowTotals totals) {
    List<Series> all = statistic.series();
    String where = all.get(0).column().by() == null ? "" : " in each bucket";
    if (statistic.isTotal()) {
      return "within " + widest(all.get(0), totals) + where + ", 95% of the time";
    }
    return all.stream()
        .map(
            each -> Series.describe(each.column(), each.term()) + " within " + widest(each, totals))
        .collect(Collectors.joining(", ", "computed from ", where + ", each 95% of the time"));
  }

  private static String widest(Series series, WindowTotals totals) {
    return "+/-" + Collections.max(totals.margins(series, WindowTotals.MISS)).toPlainString();
  }

  private WindowTotals totals(long[] words, long windowMillis, double shape) {
    return new WindowTotals(
        layout, words, disclosure.noisy() ? noise.of(windowMillis, shape) : null);
  }

  Map<String, @Nullable Object> intervals(
      Function<Statistic, WindowTotals> totals, Function<OutputField, @Nullable Object> source) {
    Map<String, @Nullable Object> intervals = new LinkedHashMap<>();
    for (OutputField output : outputs) {
      Statistic basis = followed.get(output.name());
      if (output instanceof Statistic statistic && statistic.hasInterval()) {
        intervals.put(output.name(), statistic.interval(totals.apply(statistic)));
      } else if (output instanceof Computed computed && basis != null) {
        intervals.put(output.name(), computed.interval(basis, totals.apply(basis), source));
      }
    }
    return Collections.unmodifiableMap(intervals);
  }

  private void addLabels(Map<String, String> labels, Map<String, @Nullable Object> row) {
    for (OutputField output : outputs) {
      if (output instanceof OutputField.Label label) {
        row.put(label.name(), label.valueIn(labels));
      }
    }
  }

  private @Nullable Object identity(OutputField output, Map<String, String> labels, long[] words) {
    if (output instanceof OutputField.Proved proved) {
      return words[proved.index()];
    }
    if (output instanceof OutputField.Pseudonym pseudonym) {
      return HexFormat.of().toHexDigits(words[disclosure.rowCount() + pseudonym.index()]);
    }
    return output instanceof OutputField.Label label ? label.valueIn(labels) : null;
  }

  static Map<String, @Nullable Object> begin(Window window, String status) {
    Map<String, @Nullable Object> row = new LinkedHashMap<>();
    row.put(Row.WINDOW_START, Instant.ofEpochMilli(window.start()));
    row.put(Row.WINDOW_END, Instant.ofEpochMilli(window.end()));
    row.put(Row.STATUS, status);
    return row;
  }
}
