package io.zeph.tests.simulation;

import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.query.internal.sealed.QuerySource;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.text.RecipientText;
import java.util.ArrayList;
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
  NOISY("HISTOGRAM(slot) AS slots", 30, ""),
  NOISY_MINUTES("HISTOGRAM(slot) AS slots", 60, "");

  final String sql;
  final long window;

  Shape(String select, int seconds, String groups) {
    sql =
        "SELECT %s FROM Sensor WINDOW TUMBLING (SIZE %d SECONDS, GRACE PERIOD 5 SECONDS) %s"
            .formatted(select, seconds, groups);
    window = seconds * 1000L;
  }

  /** The recipient may be null. */
  QuerySource source(PublicKeys recipient, long lateMillis, boolean emitsChanges) {
    // Rivals are to meet at the controllers, and not to be answered from each other.
    List<String> properties = new ArrayList<>(List.of("DERIVED = FALSE"));
    if (this == NOISY || this == NOISY_MINUTES) {
      properties.add("EPSILON = 1000");
    }
    if (recipient != null) {
      properties.add("RECIPIENT = '" + RecipientText.format(recipient) + "'");
    }
    if (lateMillis != Plan.DEFAULT_LATE_MILLIS) {
      properties.add("LATE_PERIOD = '" + lateMillis / 1000 + "s'");
    }
    return new QuerySource(
        sql
            + (emitsChanges ? " EMIT CHANGES" : "")
            + " WITH ("
            + String.join(", ", properties)
            + ")",
        Cast.SCHEMA_YAML);
  }

  boolean isOfOneStream() {
    return this == STREAMS || this == STREAM_LEVELS;
  }

  /** The group of the rows that a plan with this roster writes. */
  String groupOf(Plan plan, List<RosterEntry> roster) {
    if (this == REGIONS) {
      return plan.filter().matches("", Map.of("region", "north")) ? "north" : "south";
    }
    return isGrouped() ? roster.get(0).stream() : "";
  }

  boolean isGrouped() {
    return this == REGIONS || isOfOneStream();
  }
}
