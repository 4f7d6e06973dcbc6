package io.zeph.server.internal.planner;

import io.zeph.crypto.internal.Bytes;
import io.zeph.query.internal.result.Row;
import io.zeph.query.internal.sealed.QuerySource;
import io.zeph.query.internal.sql.Bound;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.query.internal.sql.Overflow;
import io.zeph.server.internal.catalog.Catalog;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.message.Period;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.PolicyRefusedException;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.TimeLength;
import io.zeph.shared.internal.text.Durations;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Decides whether a query may be launched. */
public final class LaunchCheck {
  /** Bounds a query's source, and its filter, so that its plan always fits a message. */
  public static final int MAX_PART_BYTES = 300_000;

  /** Each past window is run and gets a row in every group, whether or not it has readings. */
  private static final long MAX_PAST_WINDOWS = 1_000_000;

  private static final Format<Condition> FILTER = Format.of(FormatId.FILTER, Condition.class);

  private LaunchCheck() {}

  /** Returns the period, or throws if it has no window that a device could fill. */
  public static Period require(Bound any, Period period) {
    if (period.isEmpty()
        || period.fromMillis() < 0
        || (any.spans().from(period.fromMillis()).end() > period.untilMillis()
            && any.spans().isHopping())) {
      throw new InvalidInputException(
          "no whole window lies between the query's start (START_TIME, or else now) and its end");
    }
    if (!(any instanceof BoundQuery query)) {
      return period;
    }
    Disclosure disclosure = query.disclosure();
    if (!disclosure.windows().fitsTicks(disclosure.tickMillis(), period.fromMillis())) {
      throw new InvalidInputException(
          "windows in the time zone %s do not begin and end on the schema's ticks of %s"
              .formatted(disclosure.windows().zone(), Durations.format(disclosure.tickMillis())));
    }
    requireFewSkipBorders(query);
    if (FILTER.encode(query.filter()).length > MAX_PART_BYTES) {
      throw new InvalidInputException("the WHERE clause has too many comparisons");
    }
    // Not when binding, since a query that 0.1.0 stored may have this name.
    if (!query.projection().cells().bits().isEmpty()
        && query.projection().outputs().stream()
            .anyMatch(output -> output.name().equalsIgnoreCase(Row.SUPPRESSED))) {
      throw new InvalidInputException(
          "rows already have a field 'suppressed'; select this one AS another name");
    }
    return period;
  }

  /** A request names each skip border in its window. Two-server rounds need no request. */
  private static void requireFewSkipBorders(BoundQuery query) {
    Schema schema = query.schema();
    Windows windows = query.disclosure().windows();
    long skip = schema.skipTicks() * schema.tickMillis();
    boolean mayBeRound =
        schema.options().stream()
            .anyMatch(
                option ->
                    option.protocol().fixesWindow() && option.windows().contains(windows.size()));
    if (!mayBeRound && windows.longestMillis() / skip >= Request.MAX_MARKS_AND_LINKS) {
      throw new InvalidInputException(
          String.format(
              Locale.ROOT,
              "a window must span fewer than %,d of the schema's skipBorders of %s, and one of %s"
                  + " does not; take shorter windows, and add them up with a second query",
              Request.MAX_MARKS_AND_LINKS,
              Durations.format(skip),
              windows.size()));
    }
  }

  public static void requireFewPastWindows(BoundQuery query, Period period, long now) {
    TimeLength size = query.disclosure().windows().size();
    long past = period.pastWindows(size.meanMillis(), now);
    if (past > MAX_PAST_WINDOWS) {
      throw new InvalidInputException(
          String.format(
              Locale.ROOT,
              "from %s the query has %,d past windows of %s, and may have at most %,d; set a later"
                  + " START_TIME, take longer windows, or split the time with END_TIME",
              Instant.ofEpochMilli(period.fromMillis()),
              past,
              size,
              MAX_PAST_WINDOWS));
    }
  }

  /**
   * The policy manager's decision, which EXPLAIN asks for too. A query with no streams yet, or too
   * few, may wait for more. One that can have none of its streams may not.
   */
  public static void require(Catalog catalog, String name, BoundQuery query, Planning planning) {
    requireFreeName(catalog, name);
    if (Condition.choosesExactTotalById(query.disclosure(), query.filter())) {
      throw new PolicyRefusedException(
          "no owner's policy allows this query: an exact total cannot choose its streams by"
              + " STREAM_ID, since leaving one out would show its value. Choose them by metadata,"
              + " or add GROUP BY STREAM_ID for a row from each stream (%s)"
                  .formatted(Refusal.CHOSEN_BY_ID.code()));
    }
    if (planning.allowing() == 0 && !planning.conflicts().isEmpty()) {
      throw new PolicyRefusedException(
          planning.conflicts().stream()
              .map(Conflict::describe)
              .collect(Collectors.joining("; and ")));
    }
    if (planning.matching() > 0 && planning.allowing() == 0) {
      throw new PolicyRefusedException(
          "no owner's policy allows this query: " + String.join("; ", planning.reasons()));
    }
    requireNoOverflow(query, planning);
  }

  public static void requireFreeName(Catalog catalog, String name) {
    if (catalog.query(name).filter(old -> old.state() == CatalogEntry.State.RUNNING).isPresent()) {
      throw new InvalidInputException(
          "a query named " + name + " is running; TERMINATE it, or choose another name");
    }
  }

  /** A derived query travels to its coordinator together with its sources. */
  public static void requireFits(List<QuerySource> lineage) {
    if (lineage.stream()
            .mapToLong(each -> Bytes.utf8(each.sql() + each.schemaYaml()).length())
            .sum()
        > Topics.MAX_MESSAGE_BYTES - MAX_PART_BYTES / 2) {
      throw new InvalidInputException(
          "this query, its sources and their schemas are too long together; read an earlier query");
    }
  }

  public static void requireNoOverflow(BoundQuery query, Planning planning) {
    if (planning.leftOut().containsKey(Refusal.TOO_LARGE_TO_DECODE)) {
      Overflow.requireDecodable(query, planning.allowing());
    }
    boolean overflows = planning.leftOut().containsKey(Refusal.COULD_OVERFLOW);
    int streams = overflows ? planning.allowing() : planning.largestRoster();
    Overflow.require(query, Math.max(1, streams));
  }

  public static void requireFits(byte[] command) {
    if (command.length > MAX_PART_BYTES) {
      throw new InvalidInputException(
          "a query and its schema may have " + MAX_PART_BYTES + " bytes together");
    }
  }

  public static void requireResultTopic(Topics topics, String topic) {
    boolean own =
        topic.startsWith(topics.deployment() + ".") && !topic.startsWith(topics.results());
    if (own || topic.startsWith("__")) {
      throw new InvalidInputException("KAFKA_TOPIC cannot be " + topic + ", which is internal");
    }
  }
}
