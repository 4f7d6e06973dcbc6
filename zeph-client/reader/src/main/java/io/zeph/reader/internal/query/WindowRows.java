package io.zeph.reader.internal.query;

import io.zeph.query.internal.result.Fields;
import io.zeph.query.internal.result.Release;
import io.zeph.query.internal.result.Row;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.reader.Missing;
import io.zeph.reader.internal.DecryptedWindow;
import io.zeph.reader.internal.StreamReader;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.Window;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** The rows of a query of statistics: one for each window and group of streams. */
final class WindowRows {
  static final String VERIFIED = "verified";
  static final String MISSING = "missing";

  /** A row, and the values of the fields that tell its group from the others. */
  record GroupRow(Map<String, @Nullable Object> group, Row row) {}

  private record Group(
      Map<String, String> labels, List<String> streams, List<DecryptedWindow> parts) {}

  private final BoundQuery query;
  private final OutputMap map;
  private final StreamLabels streamLabels;
  private final List<StreamReader> streams;
  private final boolean partial;

  WindowRows(BoundQuery query, StreamLabels labels, List<StreamReader> streams, boolean partial) {
    this.query = query;
    this.map = query.outputMap();
    this.streamLabels = labels;
    this.streams = streams;
    this.partial = partial;
  }

  /** Checks the grants of all streams before it reads the first window. */
  Stream<GroupRow> read(Instant from, Instant until) {
    List<Iterator<DecryptedWindow>> cursors =
        streams.stream()
            .map(stream -> stream.windows(map.columns(), query.disclosure().windows(), from, until))
            .toList();
    // The streams share their tick, so their cursors have the same windows.
    Iterator<Collection<Group>> windows =
        new Iterator<>() {
          @Override
          public boolean hasNext() {
            return cursors.stream().anyMatch(Iterator::hasNext);
          }

          @Override
          public Collection<Group> next() {
            return groups(cursors.stream().map(Iterator::next).toList());
          }
        };
    return StreamSupport.stream(
            Spliterators.spliteratorUnknownSize(windows, Spliterator.ORDERED), false)
        .flatMap(Collection::stream)
        .map(group -> new GroupRow(groupValues(group.labels()), rowOf(group)))
        .filter(each -> !each.row().isFiltered() || query.projection().marksFiltered());
  }

  /** The fields that tell groups apart, with a group's values. */
  Map<String, @Nullable Object> groupValues(Map<String, String> labels) {
    Map<String, @Nullable Object> values =
        new LinkedHashMap<>(query.projection().withheld(labels, new Window(0, 0), "").values());
    values.keySet().removeAll(Fields.fixed(query.disclosure().scope(), false));
    return values;
  }

  /** Sorts one window of each stream into that window's groups. */
  private Collection<Group> groups(List<DecryptedWindow> parts) {
    Map<Map<String, String>, Group> groups = new LinkedHashMap<>();
    for (int i = 0; i < parts.size(); i++) {
      Map<String, String> labels =
          streamLabels.ifSelected(streams.get(i), parts.get(i).window().start()).orElse(null);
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
      values.put(Row.STATUS, shown && !row.isFiltered() ? "partial" : values.get(Row.STATUS));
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
}
