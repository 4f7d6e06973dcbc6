package io.zeph.tests.simulation;

import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.query.internal.sealed.QuerySource;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.text.RecipientText;
import java.util.List;
import java.util.Map;

/** The queries. Epsilon is so large that a draw is 0 but for 1e-18, so noisy rows are exact too. */
enum Shape {
  BOTH("HISTOGRAM(slot) AS slots, SUM(level) AS total", 30, ""),
  SLOTS("HISTOGRAM(slot) AS slots", 30, ""),
  LEVELS("SUM(level) AS total", 30, ""),
  MINUTES("HISTOGRAM(slot) AS slots, SUM(level) AS total", 60, ""),
  REGIONS("HISTOGRAM(slot) AS slots", 30, "GROUP BY region"),
  STREAMS("HISTOGRAM(slot) AS slots", 30, "GROUP BY STREAM_ID"),
  STREAM_LEVELS("SUM(level) AS total", 30, "GROUP BY STREAM_ID"),
  NOISY("HISTOGRAM(slot) AS slots", 30, "WITH (EPSILON = 1000)"),
  NOISY_MINUTES("HISTOGRAM(slot) AS slots", 60, "WITH (EPSILON = 1000)");

  @SuppressWarnings("ImmutableEnumChecker") // A record of two strings.
  final QuerySource source;

  final long window;

  Shape(String select, int seconds, String rest) {
    String sql =
        "SELECT %s FROM Sensor WINDOW TUMBLING (SIZE %d SECONDS, GRACE PERIOD 5 SECONDS) %s";
    source = new QuerySource(sql.formatted(select, seconds, rest), Cast.SCHEMA_YAML);
    window = seconds * 1000L;
  }

  /** The query for a recipient, or for none. */
  QuerySource sourceFor(PublicKeys recipient) {
    if (recipient == null) {
      return source;
    }
    String property = "RECIPIENT = '" + RecipientText.format(recipient) + "'";
    String sql = source.sql();
    return new QuerySource(
        sql.contains("WITH (")
            ? sql.replace("WITH (", "WITH (" + property + ", ")
            : sql + " WITH (" + property + ")",
        source.schemaYaml());
  }

  /** The group of the rows that a plan with this roster writes. */
  String groupOf(Plan plan, List<RosterEntry> roster) {
    if (this == REGIONS) {
      return plan.filter().matches("", Map.of("region", "north")) ? "north" : "south";
    }
    return isGrouped() ? roster.get(0).stream() : "";
  }

  boolean isGrouped() {
    return this == REGIONS || this == STREAMS || this == STREAM_LEVELS;
  }
}
