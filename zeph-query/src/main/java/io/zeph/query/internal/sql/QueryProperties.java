package io.zeph.query.internal.sql;

import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.query.internal.result.ValueFormat;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.PropertyContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.ValueContext;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.schema.Budget;
import io.zeph.shared.internal.text.Durations;
import io.zeph.shared.internal.text.RecipientText;
import io.zeph.shared.internal.text.Suggestions;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The properties in a query's WITH clause. */
final class QueryProperties {
  enum Key {
    EPSILON,
    START_TIME,
    END_TIME,
    TIME_ZONE,
    LATE_PERIOD,
    KAFKA_TOPIC,
    VALUE_FORMAT,
    RECIPIENT,
    TOPK,
    FILTERED_ROWS,
    DERIVED,
    PARAMETERS
  }

  /** What the function TOPK gives. */
  enum TopK {
    LARGEST,
    MOST_FREQUENT
  }

  private static final long MAX_EPSILON = 1_000_000;
  private static final long DEFAULT_LATE_MILLIS = Duration.ofDays(2).toMillis();

  /** Kafka's rule, without the names that begin as its internal topics do. */
  private static final Pattern TOPIC = Pattern.compile("(?!__|\\.\\.?$)[a-zA-Z0-9._-]{1,249}");

  private final Map<Key, ValueContext> values = new EnumMap<>(Key.class);

  private String defaultZone = Windows.UTC;

  QueryProperties(List<PropertyContext> properties) {
    for (PropertyContext property : properties) {
      Optional<String> advice = OtherDialects.property(SqlLiterals.text(property.name()));
      if (advice.isPresent()) {
        throw Errors.at(property, advice.get());
      }
      Key key = Lookup.require(property.name(), "property", List.of(Key.values()), Key::name);
      if (values.put(key, property.value()) != null) {
        throw Errors.at(property, key + " is set twice");
      }
    }
  }

  /** An error at the value of a property that is set. */
  InvalidInputException error(Key key, String message) {
    return Errors.at(Objects.requireNonNull(values.get(key)), message);
  }

  boolean states(Key key) {
    return values.containsKey(key);
  }

  /** 0 for exact results. */
  long epsilonMicros() {
    ValueContext value = values.get(Key.EPSILON);
    if (value == null) {
      return 0;
    }
    BigDecimal micros =
        SqlLiterals.number(value.start, SqlLiterals.text(value)).movePointRight(Budget.SCALE);
    long most = BigDecimal.valueOf(MAX_EPSILON).movePointRight(Budget.SCALE).longValueExact();
    String rule = "EPSILON must be above 0 and at most %s, with at most %s decimals";
    return SqlLiterals.whole(micros, 1, most)
        .orElseThrow(() -> Errors.at(value, rule.formatted(MAX_EPSILON, Budget.SCALE)));
  }

  /** A query of another's rows has that one's zone, unless it states its own. */
  void inheritZone(String zone) {
    defaultZone = zone;
  }

  boolean derivable() {
    ValueContext value = values.get(Key.DERIVED);
    if (value != null && !SqlLiterals.text(value).equalsIgnoreCase("FALSE")) {
      throw Errors.at(
          value, "write DERIVED = FALSE, or leave it out to derive the query where possible");
    }
    return value == null;
  }

  String zone() {
    ValueContext value = values.get(Key.TIME_ZONE);
    if (value == null) {
      return defaultZone;
    }
    List<String> zones = ZoneId.getAvailableZoneIds().stream().sorted().toList();
    String typed = Lookup.find(value, zones, zone -> zone).orElse(SqlLiterals.text(value));
    try {
      return ZoneId.of(typed).getId();
    } catch (DateTimeException e) {
      String near = Suggestions.didYouMean(typed, zones);
      String advice = near.isEmpty() ? " Write one like 'Europe/London' or '+05:30'." : near;
      throw Errors.at(value, "unknown time zone " + Suggestions.quote(typed) + "." + advice);
    }
  }

  @Nullable Long startMillis() {
    return time(Key.START_TIME);
  }

  @Nullable Long endMillis() {
    return time(Key.END_TIME);
  }

  long lateMillis() {
    ValueContext value = values.get(Key.LATE_PERIOD);
    if (value == null) {
      return DEFAULT_LATE_MILLIS;
    }
    String text = SqlLiterals.text(value);
    long millis = text.equals("0") ? 0 : Durations.parse(text).orElse(-1);
    if (millis < 0 || millis > Windows.MAX_SIZE_MILLIS) {
      throw Errors.at(
          value,
          "LATE_PERIOD must be a duration like '30m' or '2d', from '0s' to '%s'"
              .formatted(Durations.format(Windows.MAX_SIZE_MILLIS)));
    }
    return millis;
  }

  @Nullable String topic() {
    ValueContext value = values.get(Key.KAFKA_TOPIC);
    if (value == null) {
      return null;
    }
    String topic = SqlLiterals.text(value);
    if (!TOPIC.matcher(topic).matches()) {
      throw Errors.at(
          value,
          "a topic's name has 1 to 249 of the characters a-z, A-Z, 0-9, '.', '_' and '-', and does"
              + " not begin with '__'");
    }
    return topic;
  }

  ValueFormat format() {
    ValueContext value = values.get(Key.VALUE_FORMAT);
    return value == null
        ? ValueFormat.JSON
        : Lookup.require(value, "format", List.of(ValueFormat.values()), ValueFormat::name);
  }

  @Nullable String parameters() {
    ValueContext value = values.get(Key.PARAMETERS);
    return value == null ? null : SqlLiterals.text(value);
  }

  boolean marksFilteredRows() {
    ValueContext value = values.get(Key.FILTERED_ROWS);
    if (value != null && !SqlLiterals.text(value).equalsIgnoreCase("MARK")) {
      throw Errors.at(value, "write FILTERED_ROWS = 'MARK', or leave it out to omit those rows");
    }
    return value != null;
  }

  Optional<TopK> topK() {
    return Optional.ofNullable(values.get(Key.TOPK))
        .map(value -> Lookup.require(value, "meaning", List.of(TopK.values()), TopK::name));
  }

  @Nullable PublicKeys recipient() {
    ValueContext value = values.get(Key.RECIPIENT);
    if (value == null) {
      return null;
    }
    String text = SqlLiterals.text(value);
    try {
      return RecipientText.parse(text);
    } catch (InvalidInputException e) {
      throw Errors.at(value, String.valueOf(e.getMessage()));
    }
  }

  private @Nullable Long time(Key key) {
    ValueContext value = values.get(key);
    return value == null
        ? null
        : SqlLiterals.requireTime(value.start, key.name(), ZoneId.of(zone())).toEpochMilli();
  }
}
