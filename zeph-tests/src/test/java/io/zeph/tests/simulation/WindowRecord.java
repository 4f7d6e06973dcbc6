package io.zeph.tests.simulation;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Window;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** All that the honest server did for one window of one group, under any plan. */
final class WindowRecord {
  /** A row in the clear, with the true time at which it was written. */
  record Row(JsonNode json, long at) {
    boolean isReleased() {
      return !json.has("reason");
    }

    String reason() {
      return json.path("reason").asText();
    }
  }

  record Asked(String stream, Wire.Slot slot, int member, int attempt, long at) {}

  final Queries.Launched query;
  final String group;
  final Window window;
  final List<Row> rows = new ArrayList<>();
  final List<Asked> requests = new ArrayList<>();

  /** The sets that were fixed, in order. */
  final List<Wire.Announced> sets = new ArrayList<>();

  /** Those of them that the latest released row is the sum of. */
  final List<Wire.Announced> parts = new ArrayList<>();

  /** The group's plans that cover the window, with its repairs. */
  final Map<Bytes, Plan> plans = new LinkedHashMap<>();

  WindowRecord(Queries.Launched query, String group, long start) {
    this.query = query;
    this.group = group;
    window = new Window(start, start + query.shape().window);
  }

  boolean isReleased() {
    return rows.stream().anyMatch(Row::isReleased);
  }

  Set<String> releasedStreams() {
    return parts.stream().flatMap(part -> part.streams().stream()).collect(Collectors.toSet());
  }

  /** The plan that the window began under, or all that it may be if nothing was sent. */
  List<Bytes> firstPlans() {
    List<Bytes> used =
        Stream.concat(requests.stream().map(Asked::slot), sets.stream().map(Wire.Announced::slot))
            .map(Wire.Slot::plan)
            .toList();
    List<Bytes> all =
        plans.keySet().stream().filter(id -> plans.get(id).generation() >= 0).toList();
    return all.stream().anyMatch(used::contains)
        ? all.stream().filter(used::contains).toList()
        : all;
  }

  /** The end of the grace period. For a window that had ended by the launch, the launch. */
  long closesAt() {
    return Math.max(window.end() + Cast.GRACE, query.at());
  }

  @Override
  public String toString() {
    return "the window of %s %s from %d"
        .formatted(query.name(), group, window.start() - Scheduler.START);
  }
}
