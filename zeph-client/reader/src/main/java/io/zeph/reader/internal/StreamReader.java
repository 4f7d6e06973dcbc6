package io.zeph.reader.internal;

import io.zeph.crypto.internal.Bytes;
import io.zeph.reader.Missing;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.PolicyRefusedException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.history.GrantKeys;
import io.zeph.shared.internal.history.ReaderRequest;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.message.FormerMetadata;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.text.Durations;
import io.zeph.shared.internal.text.Suggestions;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One stream, as far as a reader's grants open it. Not thread-safe. */
public final class StreamReader {
  private static final long END_OF_TIME = Instant.parse("9999-12-31T00:00:00Z").toEpochMilli();
  private static final long MAX_WINDOWS = 50_000_000;

  /** Takes a reading's encoded values, by attribute. */
  public interface EventSink {
    void accept(long timeMillis, Map<String, @Nullable Long> values);
  }

  private final ReaderSession session;
  private final List<HeldGrant> grants;
  private final HeldGrant newest;

  StreamReader(ReaderSession session, List<HeldGrant> grants) {
    this.session = session;
    this.grants = grants;
    this.newest = Collections.max(grants, Comparator.comparing(HeldGrant::issuedAt));
    if (grants.stream().anyMatch(each -> !each.owner().equals(newest.owner()))) {
      throw new ZephException(
          "several owners claim the stream " + Suggestions.quote(id()) + "; name the one you mean");
    }
  }

  public String id() {
    return newest.stream();
  }

  public String owner() {
    return newest.owner();
  }

  /** Whether the reader named or had pinned the owner. Nothing is verified otherwise. */
  public boolean hasExpectedOwner() {
    return newest.expected();
  }

  public Schema schema() {
    return newest.schema();
  }

  /** The metadata in force at an instant, as the newest grant that reaches so far back has it. */
  public Map<String, String> metadataAt(long millis) {
    GrantKeys keys =
        grants.stream()
            .filter(each -> each.terms().range().from() <= millis / tickMillis())
            .max(Comparator.comparing(HeldGrant::issuedAt))
            .orElse(newest)
            .keys();
    return FormerMetadata.inForce(keys.formerMetadata(), keys.metadata(), millis);
  }

  /** Each metadata that the grants show in force at some instant of a time. */
  public Stream<Map<String, String>> metadataIn(long fromMillis, long untilMillis) {
    Stream<Long> changes =
        grants.stream()
            .flatMap(
                each ->
                    Stream.concat(
                        Stream.of(each.time(each.terms().range().from()).toEpochMilli()),
                        each.keys().formerMetadata().stream().map(FormerMetadata::untilMillis)))
            .filter(millis -> fromMillis < millis && millis < untilMillis);
    return Stream.concat(Stream.of(fromMillis), changes).map(this::metadataAt);
  }

  /**
   * The windows that overlap a time, cut to the ticks that start in it.
   *
   * @param windows null for the whole time as one window
   * @throws PolicyRefusedException before anything is read, unless the grants open every window
   */
  public Iterator<DecryptedWindow> windows(
      List<Column> columns, @Nullable Windows windows, Instant from, Instant until) {
    if (columns.isEmpty() || columns.size() > ReaderRequest.MAX_COLUMNS) {
      throw new InvalidInputException(
          "a query reads 1 to " + ReaderRequest.MAX_COLUMNS + " columns");
    }
    TickRange range = ticks(from, until);
    List<Bytes> ids = columns.stream().map(Column::id).toList();
    Coverage coverage =
        new Coverage(
            grants,
            grants.stream()
                .filter(each -> Set.copyOf(each.terms().columns()).containsAll(ids))
                .toList(),
            columns.stream()
                .flatMap(column -> column.sources().stream())
                .distinct()
                .collect(Collectors.joining(", ")));
    if (windows != null
        && (range.until() - range.from()) * tickMillis() / windows.size().meanMillis()
            > MAX_WINDOWS) {
      throw new InvalidInputException("this range has too many windows; ask for longer ones");
    }
    cut(range, windows).forEach(coverage::of);
    return new WindowCursor(
        session, coverage, columns, tickMillis(), cut(range, windows).iterator());
  }

  /** Checks that the grants open these single readings, and returns the work of reading them. */
  public Function<EventSink, List<Missing>> events(
      List<Attribute> attributes, Instant from, Instant until) {
    List<String> names = attributes.stream().map(Attribute::name).toList();
    TickRange range = ticks(from, until);
    Coverage coverage =
        new Coverage(
            grants,
            grants.stream()
                .filter(each -> each.terms().rawAttributes().containsAll(names))
                .toList(),
            "single readings of " + String.join(", ", names));
    List<Coverage.Part> parts = coverage.of(range);
    return sink -> {
      MissingTime missing = new MissingTime(tickMillis());
      for (Coverage.Part part : parts) {
        new EventReader(session, part.grant(), attributes, sink, missing)
            .read(part.fromTick(), part.untilTick());
      }
      coverage.omitFuture(range, missing);
      return missing.list();
    };
  }

  private Stream<TickRange> cut(TickRange range, @Nullable Windows windows) {
    if (windows == null) {
      return Stream.of(range);
    }
    return Stream.iterate(
        window(range.from(), range, windows),
        window -> !window.isEmpty(),
        window -> window(window.until(), range, windows));
  }

  private TickRange window(long fromTick, TickRange range, Windows windows) {
    long end = windows.at(fromTick * tickMillis()).end();
    if (end % tickMillis() != 0) {
      throw new InvalidInputException(
          "a window ends at %s, inside a tick of %s"
              .formatted(Instant.ofEpochMilli(end), Durations.format(tickMillis())));
    }
    return new TickRange(fromTick, Math.min(range.until(), end / tickMillis()));
  }

  private TickRange ticks(Instant from, Instant until) {
    if (from.isBefore(Instant.EPOCH) || until.isAfter(Instant.ofEpochMilli(END_OF_TIME))) {
      throw new InvalidInputException("the range must lie between the years 1970 and 9999");
    }
    if (!from.isBefore(until)) {
      throw new InvalidInputException("until must be later than from");
    }
    TickRange range = new TickRange(firstTickFrom(from), firstTickFrom(until));
    if (range.isEmpty()) {
      throw new InvalidInputException(
          "no tick of " + Durations.format(tickMillis()) + " starts in this range");
    }
    return range;
  }

  private long firstTickFrom(Instant time) {
    return -Math.floorDiv(-time.toEpochMilli(), tickMillis());
  }

  private long tickMillis() {
    return schema().tickMillis();
  }
}
