package io.zeph.cli.internal.history;

import io.zeph.query.internal.result.Fields;
import io.zeph.query.internal.result.Release;
import io.zeph.query.internal.result.Row;
import io.zeph.query.internal.sql.Binder;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.query.internal.sql.Overflow;
import io.zeph.query.internal.sql.Statement;
import io.zeph.reader.Missing;
import io.zeph.reader.internal.DecryptedWindow;
import io.zeph.reader.internal.StreamReader;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.MetadataAttribute;
import io.zeph.shared.internal.schema.Schema;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A query over streams that a reader has opened. The server adds up each stream's ciphertexts, and
 * streams are added to each other here, after decryption.
 */
final class HistoryQuery {
  static final String VERIFIED = "verified";
  static final String MISSING = "missing";

  /** Takes a row, with the values of its group. */
  interface Sink {
    void accept(Map<String, @Nullable Object> group, Row row);
  }

  private record Group(
      Map<String, String> labels, List<String> streams, List<DecryptedWindow> parts) {}

  private final BoundQuery query;
  private final OutputMap map;
  private final List<StreamReader> streams;
  private final Instant from;
  private final Instant until;
  private final boolean partial;
  private boolean forged;

  /** Leaves out the streams of other schemas, and those that the WHERE clause never matches. */
  HistoryQuery(
      Statement.Query statement,
      List<StreamReader> opened,
      Instant from,
      Instant until,
      boolean partial) {
    this.query =
        Binder.bind(
            statement,
            opened.stream()
                .map(StreamReader::schema)
                .sorted(Comparator.comparing(Schema::width).reversed())
                .toList());
    this.map = query.outputMap();
    Long start = query.startMillis();
    Long end = query.endMillis();
    this.from = start == null ? from : Collections.max(List.of(from, Instant.ofEpochMilli(start)));
    this.until = end == null ? until : Collections.min(List.of(until, Instant.ofEpochMilli(end)));
    this.streams =
        opened.stream()
            .filter(each -> each.schema().name().equals(query.schema().name()))
            .filter(this::isEverSelected)
            .toList();
    this.partial = partial;
    requireSuitable(statement.source());
  }

  List<StreamReader> streams() {
    return streams;
  }

  Instant from() {
    return from;
  }

  boolean isOfEvents() {
    return query.disclosure().scope() == Disclosure.Scope.EVENTS;
  }

  /** Whether some answer was not what a device had sent. */
  boolean sawForgery() {
    return forged;
  }

  List<String> fields() {
    List<String> fields = new ArrayList<>(query.projection().fields());
    fields.removeAll(List.of(Row.CONTRIBUTORS, Row.SHIFTED, Row.PERTURBED));
    // A reader holds the keys of each stream, so nothing is suppressed.
    if (query.projection().outputs().stream()
        .noneMatch(each -> each.name().equals(Row.SUPPRESSED))) {
      fields.remove(Row.SUPPRESSED);
    }
    if (!isOfEvents()) {
      fields.addAll(query.schema().integrity() ? List.of(VERIFIED, MISSING) : List.of(MISSING));
    }
    return fields;
  }

  /** The fields that tell groups apart, with a group's values. */
  Map<String, @Nullable Object> group(Map<String, String> labels) {
    Map<String, @Nullable Object> values =
        new LinkedHashMap<>(query.projection().withheld(labels, new Window(0, 0), "").values());
    values.keySet().removeAll(Fields.fixed(query.disclosure().scope(), false));
    return values;
  }

  /** Refuses unless the grants open everything, and returns the work of reading it. */
  Consumer<Sink> prepare() {
    if (isOfEvents()) {
      List<Consumer<Sink>> each = streams.stream().map(this::prepareEvents).toList();
      return sink -> each.forEach(stream -> stream.accept(sink));
    }
    List<Iterator<DecryptedWindow>> windows =
        streams.stream()
            .map(stream -> stream.windows(map.columns(), query.disclosure().windows(), from, until))
            .toList();
    return sink -> {
      while (windows.stream().anyMatch(Iterator::hasNext)) {
        groups(windows.stream().map(Iterator::next).toList())
            .forEach(group -> sink.accept(group(group.labels()), rowOf(group)));
      }
    };
  }

  private Consumer<Sink> prepareEvents(StreamReader stream) {
    List<Attribute> attributes =
        query.disclosure().rawAttributes().stream()
            .map(name -> query.schema().attribute(name).orElseThrow())
            .toList();
    Function<StreamReader.EventSink, List<Missing>> events = stream.events(attributes, from, until);
    return sink -> {
      List<Missing> missing =
          events.apply(
              (time, values) ->
                  labelsOf(stream, time)
                      .ifPresent(
                          labels ->
                              sink.accept(
                                  Map.of(),
                                  query.projection().event(labels, time, values, new long[0]))));
      for (Missing each : missing) {
        forged |= each.reason() == Missing.Reason.VERIFICATION_FAILED;
        Window window = new Window(each.from().toEpochMilli(), each.until().toEpochMilli());
        Map<String, String> labels = labelsAt(stream, window.start());
        sink.accept(
            Map.of(), query.projection().withheld(labels, window, each.reason().toString()));
      }
    };
  }

  /** Sorts one window of each stream into that window's groups. */
  private Collection<Group> groups(List<DecryptedWindow> parts) {
    Map<Map<String, String>, Group> groups = new LinkedHashMap<>();
    for (int i = 0; i < parts.size(); i++) {
      Map<String, String> labels =
          labelsOf(streams.get(i), parts.get(i).window().start()).orElse(null);
      if (labels == null) {
        continue;
      }
      if (query.disclosure().scope() == Disclosure.Scope.POPULATION) {
        labels.keySet().retainAll(query.groupBy());
      }
      Group group =
          groups.computeIfAbsent(
              labels, same -> new Group(same, new ArrayList<>(), new ArrayList<>()));
      group.streams().add(streams.get(i).id());
      group.parts().add(parts.get(i));
    }
    return groups.values();
  }

  private Row rowOf(Group group) {
    List<DecryptedWindow> parts = group.parts();
    Window window = parts.get(0).window();
    long[] output = new long[query.disclosure().outputWidth()];
    parts.forEach(part -> map.addRows(part.values().array(), output));
    List<Missing> missing = parts.stream().flatMap(part -> part.missing().stream()).toList();
    Optional<Missing.Reason> worst =
        missing.stream().map(Missing::reason).max(Comparator.naturalOrder());
    boolean failed = worst.equals(Optional.of(Missing.Reason.VERIFICATION_FAILED));
    forged |= failed;
    long missingMillis =
        missing.stream()
            .mapToLong(each -> Duration.between(each.from(), each.until()).toMillis())
            .sum();
    boolean shown =
        worst.isEmpty() || (partial && !failed && missingMillis < window.length() * parts.size());
    Row row =
        shown
            ? query
                .projection()
                .released(group.labels(), window, new Release(output, 0, 0, 0, List.of()))
            : query.projection().withheld(group.labels(), window, worst.get().toString());
    Map<String, @Nullable Object> values =
        new LinkedHashMap<>(row.without(Row.CONTRIBUTORS).values());
    if (shown && query.schema().integrity()) {
      values.put(VERIFIED, parts.stream().allMatch(DecryptedWindow::verified));
    }
    if (worst.isPresent()) {
      values.put(Row.STATUS, shown ? "partial" : values.get(Row.STATUS));
      values.put(Row.REASON, worst.get().toString());
      values.put(MISSING, describe(group, parts));
    }
    return new Row(values);
  }

  private static List<Map<String, Object>> describe(Group group, List<DecryptedWindow> parts) {
    List<Map<String, Object>> all = new ArrayList<>();
    for (int i = 0; i < parts.size(); i++) {
      for (Missing missing : parts.get(i).missing()) {
        Map<String, Object> one = new LinkedHashMap<>();
        if (parts.size() > 1) {
          one.put("stream", group.streams().get(i));
        }
        one.put("from", missing.from());
        one.put("until", missing.until());
        one.put(Row.REASON, missing.reason().toString());
        all.add(one);
      }
    }
    return all;
  }

  private boolean isEverSelected(StreamReader stream) {
    return stream
        .metadataIn(from.toEpochMilli(), until.toEpochMilli())
        .anyMatch(metadata -> query.filter().matches(stream.id(), metadata));
  }

  /** Empty if the WHERE clause leaves the stream out at that time. */
  private Optional<Map<String, String>> labelsOf(StreamReader stream, long millis) {
    return Optional.of(labelsAt(stream, millis))
        .filter(labels -> query.filter().matches(stream.id(), labels));
  }

  private static Map<String, String> labelsAt(StreamReader stream, long millis) {
    Map<String, String> labels = new HashMap<>(stream.metadataAt(millis));
    labels.put(MetadataAttribute.STREAM_ID, stream.id());
    return labels;
  }

  private void requireSuitable(String file) {
    Disclosure disclosure = query.disclosure();
    if (disclosure.noisy() || !disclosure.pseudonyms().isEmpty()) {
      throw new InvalidInputException(
          file + ": history is exact and names its streams; leave EPSILON and PSEUDONYM out");
    }
    if (Set.copyOf(fields()).size() != fields().size()) {
      throw new InvalidInputException(
          file + ": rows of history have the fields verified and missing; select AS another name");
    }
    if (streams.stream()
        .anyMatch(each -> each.schema().tickMillis() != query.schema().tickMillis())) {
      throw new InvalidInputException("these streams have schemas of one name, but other ticks");
    }
    try {
      Overflow.require(query, streams.size());
    } catch (InvalidInputException e) {
      throw new InvalidInputException(file + ": " + e.getMessage());
    }
  }
}
