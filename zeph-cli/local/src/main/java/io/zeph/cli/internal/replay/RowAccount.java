package io.zeph.cli.internal.replay;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.cli.internal.input.InputReport;
import io.zeph.cli.internal.input.Owner;
import io.zeph.cli.internal.input.SortedReadings;
import io.zeph.query.internal.result.OutputField;
import io.zeph.query.internal.result.Row;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.MetadataAttribute;
import java.time.Instant;
import java.util.Arrays;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Follows the result rows, and counts what became of each row of the input. */
final class RowAccount implements AutoCloseable {
  /** A reading has one fate only. */
  private enum Fate {
    IN_RESULTS("in results"),
    IN_STEPS("in the steps of hopping windows"),
    SUPPRESSED("in results with a suppressed value"),
    PARTLY_TAKEN("in windows that took only some of their owners"),
    WITHHELD("in withheld windows"),
    NO_VALUE("without a value for the query"),
    FILTERED("left out by WHERE"),
    NOT_HAVING("left out by HAVING"),
    OUTSIDE_QUERY("outside the query's time"),
    OUTSIDE_POLICY("at times that the policy does not allow"),
    JOINED("joined to the row of another field"),
    OTHER_FIELD("of other fields"),
    DUPLICATE("dropped as duplicates"),
    INVALID("skipped as invalid"),
    NOTE("ignored as text or totals");

    final String text;

    Fate(String text) {
      this.text = text;
    }
  }

  /** One window's readings and results under one set of labels. */
  private static final class Group {
    long owners;
    long readings;
    long withoutValue;
    long contributors;
    boolean suppressed;
    boolean filtered;
  }

  private final DueRows due;
  private final boolean events;
  private final boolean hopping;
  private final List<OutputField.Label> labels;
  private final List<List<String>> labelsOfOwners;
  private final int[] queriedValues;
  private final SortedReadings.Cursor readings;
  private final Map<Fate, Long> counts = new EnumMap<>(Fate.class);
  private final Map<List<String>, Group> groups = new HashMap<>();
  private final BitSet ownersInWindow = new BitSet();
  private long windowEnd = Long.MIN_VALUE;

  RowAccount(BoundQuery query, SortedReadings readings, DueRows due) {
    this.due = due;
    events = query.disclosure().scope() == Disclosure.Scope.EVENTS;
    hopping = query.windows().isHopping();
    labels =
        query.projection().outputs().stream()
            .filter(OutputField.Label.class::isInstance)
            .map(OutputField.Label.class::cast)
            .toList();
    labelsOfOwners = readings.owners().stream().map(this::labelsOf).toList();
    List<Attribute> attributes = query.schema().attributes();
    queriedValues =
        IntStream.range(0, attributes.size())
            .filter(i -> query.outputMap().sources().contains(attributes.get(i).name()))
            .toArray();
    this.readings = readings.open();
  }

  /** Takes the result rows in window order. */
  void add(byte[] json) {
    if (events || hopping) {
      return;
    }
    JsonNode row = RowOrder.parse(json);
    long end = Instant.parse(row.path(Row.WINDOW_END).asText()).toEpochMilli();
    if (end != windowEnd) {
      closeWindow();
      windowEnd = end;
      readings.visitBefore(end, this::count);
    }
    Group group =
        groups.get(labels.stream().map(each -> row.path(each.name()).asText("")).toList());
    if (group != null) {
      group.contributors += row.path(Row.CONTRIBUTORS).asLong();
      group.suppressed |= row.path(Row.SUPPRESSED).isArray();
      group.filtered |= row.path(Row.STATUS).asText().equals(Row.FILTERED);
    }
  }

  /** Call it after the last result row. The parts add up to the total. */
  String summary(String file, InputReport input) {
    readings.visitBefore(Long.MAX_VALUE, this::count);
    closeWindow();
    count(Fate.JOINED, input.joined());
    count(Fate.OTHER_FIELD, input.otherFields());
    count(Fate.DUPLICATE, input.duplicates());
    count(Fate.INVALID, input.invalid());
    count(Fate.NOTE, input.notes());
    long total = counts.values().stream().mapToLong(Long::longValue).sum();
    return counts.entrySet().stream()
        .filter(each -> each.getValue() > 0)
        .map(each -> String.format(Locale.ROOT, "%,d %s", each.getValue(), each.getKey().text))
        .collect(
            Collectors.joining(
                ", ", file + " has " + InputReport.counted(total, "row") + ": ", "."));
  }

  @Override
  public void close() {
    readings.close();
  }

  private void count(int owner, long timeMillis, EncodedReading reading) {
    if (!due.matches(owner)) {
      count(Fate.FILTERED, 1);
    } else if (!due.covers(timeMillis)) {
      count(Fate.OUTSIDE_QUERY, 1);
    } else if (hopping) {
      count(hasValue(reading) ? Fate.IN_STEPS : Fate.NO_VALUE, 1);
    } else if (!events) {
      Group group = groups.computeIfAbsent(labelsOfOwners.get(owner), unused -> new Group());
      group.owners += ownersInWindow.get(owner) ? 0 : 1;
      ownersInWindow.set(owner);
      group.readings++;
      group.withoutValue += hasValue(reading) ? 0 : 1;
    } else if (!due.policyAllows(timeMillis)) {
      count(Fate.OUTSIDE_POLICY, 1);
    } else {
      count(hasValue(reading) ? Fate.IN_RESULTS : Fate.NO_VALUE, 1);
    }
  }

  private void count(Fate fate, long rows) {
    counts.merge(fate, rows, Long::sum);
  }

  private void closeWindow() {
    for (Group group : groups.values()) {
      count(Fate.NO_VALUE, group.withoutValue);
      count(fateOf(group), group.readings - group.withoutValue);
    }
    groups.clear();
    ownersInWindow.clear();
  }

  private static Fate fateOf(Group group) {
    if (group.contributors == 0) {
      return Fate.WITHHELD;
    }
    if (group.filtered) {
      return Fate.NOT_HAVING;
    }
    if (group.contributors < group.owners) {
      return Fate.PARTLY_TAKEN;
    }
    return group.suppressed ? Fate.SUPPRESSED : Fate.IN_RESULTS;
  }

  private boolean hasValue(EncodedReading reading) {
    return queriedValues.length == 0 || Arrays.stream(queriedValues).anyMatch(reading::isPresent);
  }

  private List<String> labelsOf(Owner owner) {
    return labels.stream()
        .map(
            label ->
                label.attribute().equals(MetadataAttribute.STREAM_ID)
                    ? owner.id()
                    : owner.metadata().getOrDefault(label.attribute(), ""))
        .toList();
  }
}
