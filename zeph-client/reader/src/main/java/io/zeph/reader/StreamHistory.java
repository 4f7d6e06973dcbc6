package io.zeph.reader;

import io.zeph.reader.internal.DecryptedWindow;
import io.zeph.reader.internal.StreamReader;
import io.zeph.reader.internal.TrendFit;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.encoding.ValueCodec;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.text.Suggestions;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * One stream's past. A range has the ticks that start from {@code from} up to, but not including,
 * {@code until}. Each method refuses before it reads anything, unless the grants open all of it.
 * Not thread-safe.
 */
public final class StreamHistory {
  private final StreamReader reader;

  StreamHistory(StreamReader reader) {
    this.reader = reader;
  }

  /**
   * One reading.
   *
   * @param values by attribute: a Long, BigDecimal, Boolean or symbol. A missing value is absent.
   */
  public record Event(Instant time, Map<String, Object> values) {}

  StreamReader reader() {
    return reader;
  }

  /** The stream's id. */
  public String id() {
    return reader.id();
  }

  /** The certified name of the owner who signed its grants. */
  public String owner() {
    return reader.owner();
  }

  /** The stream's schema, in YAML. */
  public String schema() {
    return reader.schema().yaml();
  }

  /** Every statistic that reads nothing but these attributes, over a whole range. */
  public Totals totals(List<String> attributes, Instant from, Instant until) {
    return read(attributes, null, from, until).findFirst().orElseThrow();
  }

  /** The same for each window from the Unix epoch that overlaps a range, cut to that range. */
  public Stream<Totals> totals(
      List<String> attributes, Instant from, Instant until, Duration window) {
    return totals(attributes, from, until, window, ZoneOffset.UTC);
  }

  /** The same for windows in a zone's local time. They are fetched as the stream is consumed. */
  public Stream<Totals> totals(
      List<String> attributes, Instant from, Instant until, Duration window, ZoneId zone) {
    if (window.compareTo(Duration.ofMillis(1)) < 0
        || window.compareTo(Duration.ofMillis(Windows.MAX_SIZE_MILLIS)) > 0) {
      throw new InvalidInputException("a window's size must be between 1 ms and 3660 days");
    }
    return read(attributes, new Windows(window.toMillis(), zone.getId()), from, until);
  }

  /** The least-squares line through an attribute's means in the complete windows of a range. */
  public Optional<Trend> trend(String attribute, Instant from, Instant until, Duration window) {
    TrendFit fit = new TrendFit(from);
    totals(List.of(attribute), from, until, window)
        .filter(Totals::isComplete)
        .forEach(
            each ->
                each.mean(attribute).ifPresent(mean -> fit.add(each.from(), each.until(), mean)));
    return fit.result();
  }

  /**
   * Passes on single readings in time order. None is passed on before it has added up, with its
   * neighbours, to the sums of its time.
   *
   * @return the time for which none was passed on, and why
   */
  public List<Missing> events(
      List<String> attributes, Instant from, Instant until, Consumer<Event> sink) {
    List<Attribute> found = attributes(attributes);
    List<ValueCodec> codecs = found.stream().map(ValueCodec::new).toList();
    return reader
        .events(found, from, until)
        .apply(
            (time, encoded) -> {
              Map<String, Object> values = new LinkedHashMap<>();
              for (ValueCodec codec : codecs) {
                Long value = encoded.get(codec.attribute().name());
                if (value != null) {
                  values.put(codec.attribute().name(), codec.decode(codec.bound(value)));
                }
              }
              sink.accept(
                  new Event(Instant.ofEpochMilli(time), Collections.unmodifiableMap(values)));
            });
  }

  private Stream<Totals> read(
      List<String> names, @Nullable Windows windows, Instant from, Instant until) {
    List<Column> columns =
        reader.schema().columnsOf(attributes(names).stream().map(Attribute::name).toList());
    Iterator<DecryptedWindow> opened = reader.windows(columns, windows, from, until);
    return StreamSupport.stream(
            Spliterators.spliteratorUnknownSize(opened, Spliterator.ORDERED), false)
        .map(each -> new Totals(columns, each, false));
  }

  private List<Attribute> attributes(List<String> names) {
    if (names.isEmpty()) {
      throw new InvalidInputException("name at least one attribute");
    }
    Schema schema = reader.schema();
    List<String> known = schema.attributes().stream().map(Attribute::name).toList();
    return names.stream()
        .distinct()
        .map(
            name ->
                schema
                    .attribute(name)
                    .orElseThrow(
                        () ->
                            new InvalidInputException(
                                Suggestions.unknown("attribute", name, known))))
        .toList();
  }
}
