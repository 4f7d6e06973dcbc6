package io.zeph.query.internal.sql;

import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.antlr.v4.runtime.Token;

/** What ksqlDB and other dialects have that Zeph lacks, and what to write instead. */
final class OtherDialects {

  private static final Map<String, String> SYNTAX =
      Map.ofEntries(
          Map.entry(
              "SESSION", "windows are TUMBLING or HOPPING, since all streams must share them"),
          Map.entry("ORDER", "there is no ORDER BY; sort the rows where they are read"),
          Map.entry("LIMIT", "there is no LIMIT; end a query with WITH (END_TIME = '...')"),
          Map.entry("JOIN", "there is no JOIN; a query reads one schema"),
          Map.entry("PARTITION", "there is no PARTITION BY; a row's key is its query's name"),
          Map.entry("DISTINCT", "there is no DISTINCT; HISTOGRAM shows which values occur"),
          Map.entry("DROP", "there is no DROP; stop a query with TERMINATE"),
          Map.entry("INSERT", "there is no INSERT; readings come encrypted from producers"));

  private OtherDialects() {}

  /** For a word at which the parser stops. */
  static Optional<String> syntax(String text) {
    return Optional.ofNullable(SYNTAX.get(text.toUpperCase(Locale.ROOT)));
  }

  static Optional<String> function(String name) {
    return Optional.ofNullable(
        switch (name.toUpperCase(Locale.ROOT)) {
          case "LATEST_BY_OFFSET",
              "EARLIEST_BY_OFFSET",
              "FIRST",
              "LAST",
              "FIRST_VALUE",
              "LAST_VALUE",
              "LAG",
              "LEAD" ->
              "there is no first or last value, because encrypted readings can only be added up."
                  + " For a counter, send the increase since the last reading, and SUM that";
          case "COLLECT_LIST", "COLLECT_SET", "COUNT_DISTINCT", "TOPKDISTINCT" ->
              "a window keeps no single values; HISTOGRAM shows which ones occur";
          case "AS_VALUE" -> "there is no AS_VALUE; every selected item is in the row's value";
          case "CAST" ->
              "there is no CAST; division is decimal already, and ROUND sets the decimals";
          case "FLOOR", "CEIL" -> "there is only ROUND; round down or up where the rows are read";
          case "IFNULL", "NVL" -> "write COALESCE(value, other)";
          case "NULLIF" -> "write CASE WHEN a <> b THEN a END; a division by zero is null already";
          case "WINDOWSTART", "WINDOWEND" -> "write it without parentheses";
          default -> null;
        });
  }

  static Optional<String> column(String name) {
    return Optional.ofNullable(
        switch (name.toUpperCase(Locale.ROOT).replace("_", "")) {
          case "WINDOWSTART", "WINDOWEND" ->
              "WINDOWSTART and WINDOWEND go in the select list or HAVING; limit the time with"
                  + " START_TIME and END_TIME";
          case "ROWTIME" ->
              "every row has its time already; leave this one out, and limit the time with"
                  + " START_TIME and END_TIME";
          case "ROWKEY" -> "a stream's key is called STREAM_ID";
          default -> null;
        });
  }

  static Optional<String> property(String name) {
    return Optional.ofNullable(
        switch (name.toUpperCase(Locale.ROOT)) {
          case "PARTITIONS", "REPLICAS", "RETENTION_MS" ->
              "a query does not configure its topic; create the topic, and name it in KAFKA_TOPIC";
          case "FORMAT", "KEY_FORMAT" ->
              "a row's key is always its query's name; choose the rest with VALUE_FORMAT";
          default -> null;
        });
  }

  /**
   * Only ksqlDB's and Kafka's own settings pass, since ignoring an EPSILON would give exact rows.
   */
  static String setting(Token key) {
    String name = SqlLiterals.text(key);
    if (!name.contains(".")) {
      throw Errors.at(key, "SET changes nothing here; a query's properties go in its WITH (...)");
    }
    return name.endsWith("auto.offset.reset")
        ? "Ignored: a query begins with the running window, unless it has WITH (START_TIME ="
            + " '...')."
        : "Ignored: settings of ksqlDB have no effect on Zeph.";
  }
}
