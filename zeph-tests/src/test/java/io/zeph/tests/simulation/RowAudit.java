package io.zeph.tests.simulation;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zeph.crypto.internal.Bytes;
import io.zeph.query.internal.result.Projection;
import io.zeph.query.internal.result.Release;
import io.zeph.query.internal.result.Row;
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
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** Holds the results topic against the oracle, and against the windows that were asked for. */
final class RowAudit {
  private static final ObjectMapper JSON = new ObjectMapper();

  private record Place(String query, String group, long start) {}

  private final Stage stage;
  private final Scheduler scheduler;
  private final Queries queries;
  private final Runnable onDormantWindow;
  private final ValueAudit values;
  private final Map<Place, WindowRecord> windows = new LinkedHashMap<>();
  private int read;

  RowAudit(Stage stage, Queries queries, Runnable onDormantWindow) {
    this.stage = stage;
    this.queries = queries;
    this.onDormantWindow = onDormantWindow;
    scheduler = stage.scheduler();
    values = new ValueAudit(stage);
  }

  void readNewRows() {
    List<Logs.Message> log = stage.network().logs.partition(stage.cast().topics.results(), 0);
    while (read < log.size()) {
      Logs.Message message = log.get(read++);
      WindowRecord.Row row = new WindowRecord.Row(opened(parse(message.value())), scheduler.now());
      JsonNode json = row.json();
      String group = json.path(json.has("STREAM_ID") ? "STREAM_ID" : "region").asText();
      long start = Instant.parse(json.get("window_start").asText()).toEpochMilli();
      WindowRecord window = windowOf(message.key(), group, start);
      scheduler.note("row of %s: %s", message.key(), json);
      count(window, row);
      checkOrder(window, row);
      window.rows.add(row);
      if (json.has("retry_until")) {
        onDormantWindow.run();
      }
    }
  }

  private void checkOrder(WindowRecord window, WindowRecord.Row row) {
    Supplier<String> detail = () -> "%s has %s after %s".formatted(window, row, window.rows);
    int retries = queries.retriesOf(window.query, window.window).size();
    if (window.query.emitsChanges()) {
      Invariant.REVISIONS_GROW.require(
          row.json().path("revision").asInt(-1) == window.rows.size()
              && (row.isReleased() || !window.isReleased()),
          detail);
    } else {
      Invariant.COUNTED_ONCE.require(!window.isReleased() || !row.isReleased(), detail);
      Invariant.ONE_FINAL_ROW.require(!window.isReleased() && !row.json().has("revision"), detail);
    }
    Invariant.ONE_FINAL_ROW.require(row.isReleased() || window.rows.size() <= retries, detail);
  }

  private void count(WindowRecord window, WindowRecord.Row row) {
    Shape shape = window.query.shape();
    if (!row.isReleased()) {
      scheduler.count("withheld: " + row.reason());
      return;
    }
    scheduler.count("released: " + shape);
    scheduler.countByProtocol("released " + shape, 1);
    if (window.isReleased()) {
      scheduler.countByProtocol("revised", 1);
      scheduler.count("revised: " + shape);
      if (scheduler.withRecipient) {
        scheduler.count("revised for a recipient");
      }
    } else if (!window.rows.isEmpty()) {
      String reason = window.rows.get(window.rows.size() - 1).reason();
      scheduler.countByProtocol("recovered from " + reason, 1);
      scheduler.count("recovered: " + shape);
    }
  }

  private JsonNode opened(JsonNode row) {
    if (stage.recipient() == null || row.has("reason")) {
      return row;
    }
    SealedRow sealed =
        SealedRow.FORMAT.decode(Base64.getDecoder().decode(row.get("sealed").asText()));
    Invariant.ONLY_THE_RECIPIENT_OPENS.require(
        sealed.parts().stream()
            .allMatch(part -> Math.abs(part.output().array()[0] >> PadAudit.PLAINTEXT_BITS) > 1),
        () -> "the transformer can read " + row);
    stage.scheduler().count("opened by the recipient");
    List<Release> parts = sealed.open(stage.cast().recipient).orElseThrow();
    Projection projection = stage.cast().service.queries().bind(sealed.source()).projection();
    Row clear = projection.released(sealed.labels(), sealed.window(), parts, sealed.contributors());
    ObjectNode all = (ObjectNode) row;
    return all.setAll((ObjectNode) parse(Bytes.utf8(clear.json()).toArray()));
  }

  WindowRecord windowOf(String query, String group, long start) {
    return windows.computeIfAbsent(
        new Place(query, group, start),
        unused -> new WindowRecord(queries.named(query), group, start));
  }

  /**
   * Describes a window that is owed a row and has none. A query whose first plan has expired starts
   * with its next one, so then rows are owed only from its first row on.
   */
  Optional<String> missingRow(boolean planMayBeLost) {
    List<Place> owed = new ArrayList<>();
    for (Request request : stage.wire().honestRequests.keySet()) {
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
    return owed.stream()
        .filter(place -> !windows.containsKey(place) || windows.get(place).rows.isEmpty())
        .findFirst()
        .map(Place::toString);
  }

  private LongStream startsOf(Queries.Launched query) {
    return windows.values().stream()
        .filter(each -> each.query.equals(query) && !each.rows.isEmpty())
        .mapToLong(each -> each.window.start());
  }

  /** The windows that have a plan or a row, with all that was sent for them so far. */
  List<WindowRecord> windows() {
    Wire wire = stage.wire();
    for (WindowRecord window : windows.values()) {
      window.requests.clear();
      window.sets.clear();
    }
    for (Bytes id : wire.honestPlans.keySet()) {
      Plan plan = wire.plans.get(id);
      long size = queries.named(plan.query()).shape().window;
      long first = Math.floorDiv(plan.fromMillis() + size - 1, size) * size;
      for (long at = first; at < Math.min(plan.untilMillis(), scheduler.now()); at += size) {
        windowOf(plan.query(), groupOf(id), at).plans.put(id, plan);
      }
    }
    wire.honestRequests.forEach(
        (request, at) -> {
          Wire.Slot slot = new Wire.Slot(request.plan(), request.window().start());
          String stream = wire.rosters.get(request.plan()).get(request.member()).stream();
          windowOf(slot)
              .requests
              .add(new WindowRecord.Asked(stream, slot, request.member(), request.attempt(), at));
        });
    wire.honestSets.values().stream()
        .filter(set -> !set.members().isEmpty())
        .forEach(set -> windowOf(set.slot()).sets.add(set));
    windows.values().forEach(values::findParts);
    return List.copyOf(windows.values());
  }

  /** Runs last, so that a row cannot pass by matching a window that was not over yet. */
  void checkValues(List<WindowRecord> all) {
    all.forEach(values::check);
    values.checkShifts();
  }

  private WindowRecord windowOf(Wire.Slot slot) {
    return windowOf(
        stage.wire().plans.get(slot.plan()).query(), groupOf(slot.plan()), slot.start());
  }

  private String groupOf(Bytes id) {
    Plan plan = stage.wire().plans.get(id);
    return queries
        .named(plan.query())
        .shape()
        .groupOf(plan, stage.wire().rosters.get(id).entries());
  }

  private static JsonNode parse(byte[] row) {
    try {
      return JSON.readTree(row);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
