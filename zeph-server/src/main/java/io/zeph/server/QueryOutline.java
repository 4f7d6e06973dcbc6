package io.zeph.server;

import io.zeph.shared.internal.text.Durations;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A query that was launched, and the shape of its rows.
 *
 * @param name as it was spelled at the launch, which is the key of its rows
 * @param state {@code running}, {@code finished} or {@code terminated}
 * @param scope {@code population}, {@code stream} or {@code events}
 * @param attributes all that its results tell something about
 * @param window the time from the start of one window to that of the next
 * @param from the start of its first window
 * @param epsilon the cost of each window; zero for exact results, and for a derived query
 * @param fields every field that a row can have, in order
 * @param windowText the window as a schema spells it, such as {@code 30m} or {@code 1mo}. In {@code
 *     window} a month has its mean length.
 */
public record QueryOutline(
    String name,
    String state,
    String schema,
    String sql,
    String topic,
    String scope,
    List<String> attributes,
    Duration window,
    Instant from,
    BigDecimal epsilon,
    List<Field> fields,
    String windowText) {

  /** One with a fixed window. */
  public QueryOutline(
      String name,
      String state,
      String schema,
      String sql,
      String topic,
      String scope,
      List<String> attributes,
      Duration window,
      Instant from,
      BigDecimal epsilon,
      List<Field> fields) {
    this(
        name,
        state,
        schema,
        sql,
        topic,
        scope,
        attributes,
        window,
        from,
        epsilon,
        fields,
        Durations.format(window.toMillis()));
  }

  /**
   * A field of the rows.
   *
   * @param kind {@code label} tells groups or streams apart; {@code value} is a statistic or a
   *     reading; {@code buckets} has a statistic for each bucket; {@code detail} is computed from
   *     the window and the labels alone; {@code fixed} is any other
   * @param attribute the metadata attribute that a label shows, or the attribute that has the
   *     buckets
   * @param buckets the name of each bucket, such as {@code 0 to 250} or a symbol
   */
  public record Field(String name, String kind, @Nullable String attribute, List<String> buckets) {}

  /**
   * One use of a query's name.
   *
   * @param id its time in milliseconds since 1970, which its rows have in the header {@code
   *     zeph.launch}
   * @param endedBy a time by which the query had ended, if one is known
   */
  public record Launch(long id, @Nullable Instant endedBy) {}

  /**
   * How many owners a group has, and how many a window needs.
   *
   * @param labels the group's metadata values
   * @param owners the counted owners on its roster; zero if too few qualify to form one
   */
  public record Population(Map<String, String> labels, int owners, int floor) {}
}
