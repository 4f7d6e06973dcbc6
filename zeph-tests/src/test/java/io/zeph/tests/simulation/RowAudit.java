package io.zeph.tests.simulation;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.zeph.crypto.internal.Bytes;
import io.zeph.query.internal.result.Release;
import io.zeph.query.internal.sealed.SealedRow;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.tests.world.Logs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;

/** Holds the results topic against the oracle, and against the windows that were asked for. */
final class RowAudit {
  private static final ObjectMapper JSON = new ObjectMapper();

  private record Place(String query, String group, long start) {}

  private final Stage stage;
  private final Queries queries;
  private final Map<Place, JsonNode> rows = new LinkedHashMap<>();
  private int read;

  RowAudit(Stage stage, Queries queries) {
    this.stage = stage;
    this.queries = queries;
  }

  void readNewRows() {
    List<Logs.Message> log = stage.network().logs.partition(stage.cast().topics.results(), 0);
    while (read < log.size()) {
      Logs.Message message = log.get(read++);
      JsonNode row = opened(parse(message.value()));
      String group = row.path(row.has("STREAM_ID") ? "STREAM_ID" : "region").asText();
      long start = Instant.parse(row.get("window_start").asText()).toEpochMilli();
      Place place = new Place(message.key(), group, start);
      stage.scheduler().note("row of %s: %s", message.key(), row);
      stage
          .scheduler()
          .count(
              row.has("reason")
                  ? "withheld: " + row.get("reason").asText()
                  : "released: " + queries.shapeOf(message.key()));
      if (stage.scheduler().withTrustees && !row.has("reason")) {
        stage.scheduler().count("through trustees: " + queries.shapeOf(message.key()));
      }
      if (stage.scheduler().withLightServer && !row.has("reason")) {
        stage.scheduler().count("with a light server: " + queries.shapeOf(message.key()));
      }
      Invariant.ONE_FINAL_ROW.require(
          rows.put(place, row) == null, () -> "a second row for " + place);
    }
  }

  private JsonNode opened(JsonNode row) {
    if (stage.recipient() == null || row.has("reason")) {
      return row;
    }
    SealedRow sealed =
        SealedRow.FORMAT.decode(Base64.getDecoder().decode(row.get("sealed").asText()));
    Invariant.ONLY_THE_RECIPIENT_OPENS.require(
        Math.abs(sealed.parts().get(0).output().array()[0] >> PadAudit.PLAINTEXT_BITS) > 1,
        () -> "the transformer can read " + row);
    stage.scheduler().count("opened by the recipient");
    List<Release> parts = sealed.open(stage.cast().recipient).orElseThrow();
    return parse(
        Bytes.utf8(
                stage
                    .cast()
                    .service
                    .queries()
                    .bind(sealed.source())
                    .projection()
                    .released(sealed.labels(), sealed.window(), parts, sealed.contributors())
                    .json())
            .toArray());
  }

  boolean isReleased(String query, long start) {
    return !rows.get(new Place(query, "", start)).has("reason");
  }

  /**
   * Describes a window that is owed a row and has none. A query whose first plan has expired starts
   * with its next one, so then rows are owed only from its first row on.
   */
  Optional<String> missingRow(boolean planMayBeLost) {
    List<Place> owed = new ArrayList<>();
    for (Request request : stage.wire().honestRequests) {
      String query = stage.wire().plans.get(request.plan()).query();
      owed.add(new Place(query, groupOf(request.plan()), request.window().start()));
    }
    for (Queries.Launched query : queries.accepted()) {
      long until = Math.min(stage.scheduler().horizon, query.until());
      if (queries.wasTerminated(query)) {
        until = startsOf(query).max().orElse(0);
      }
      long from = planMayBeLost ? startsOf(query).min().orElse(until) : query.from();
      for (long at = from; !query.shape().isGrouped() && at < until; at += query.shape().window) {
        owed.add(new Place(query.name(), "", at));
      }
    }
    return owed.stream().filter(place -> !rows.containsKey(place)).findFirst().map(Place::toString);
  }

  private LongStream startsOf(Queries.Launched query) {
    return rows.keySet().stream()
        .filter(place -> place.query().equals(query.name()))
        .mapToLong(Place::start);
  }

  /** Runs last, so that a row cannot pass by matching a window that was not over yet. */
  void checkValues() {
    ValueAudit values = new ValueAudit(stage);
    rows.forEach(
        (place, row) -> {
          if (row.has("reason")) {
            Invariant.ROW_EQUALS_ORACLE.require(
                !row.has("slots") && !row.has("total"), () -> place + " has " + row);
          } else {
            values.check(row, setOf(place, row), queries.shapeOf(place.query()));
          }
        });
    values.checkShifts();
  }

  private Wire.Announced setOf(Place place, JsonNode row) {
    List<Wire.Announced> sets =
        stage.wire().honestSets.values().stream()
            .filter(set -> !set.members().isEmpty() && set.plan().query().equals(place.query()))
            .filter(set -> set.slot().start() == place.start())
            .filter(set -> groupOf(set.slot().plan()).equals(place.group()))
            .toList();
    Invariant.ROW_EQUALS_ORACLE.require(
        sets.size() == 1, () -> "%s has %d sets, and %s".formatted(place, sets.size(), row));
    return sets.get(0);
  }

  private String groupOf(Bytes id) {
    Plan plan = stage.wire().plans.get(id);
    return queries.shapeOf(plan.query()).groupOf(plan, stage.wire().rosters.get(id));
  }

  private static JsonNode parse(byte[] row) {
    try {
      return JSON.readTree(row);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
