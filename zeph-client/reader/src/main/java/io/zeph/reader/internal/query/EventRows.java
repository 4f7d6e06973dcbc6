package io.zeph.reader.internal.query;

import io.zeph.query.internal.result.Row;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.reader.Missing;
import io.zeph.reader.internal.StreamReader;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.schema.Attribute;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The rows of a SELECT of plain attributes: one for each reading, and one for each missing time.
 */
final class EventRows {
  private final BoundQuery query;
  private final StreamLabels labels;
  private final List<Attribute> attributes;

  EventRows(BoundQuery query, StreamLabels labels) {
    this.query = query;
    this.labels = labels;
    this.attributes =
        query.disclosure().rawAttributes().stream()
            .map(name -> query.schema().attribute(name).orElseThrow())
            .toList();
  }

  /** Checks the grants of all streams before it reads the first. */
  Stream<Row> read(List<StreamReader> streams, Instant from, Instant until) {
    List<Consumer<Consumer<Row>>> reads =
        streams.stream().map(stream -> prepare(stream, from, until)).toList();
    return reads.stream().mapMulti(Consumer::accept);
  }

  private Consumer<Consumer<Row>> prepare(StreamReader stream, Instant from, Instant until) {
    Function<StreamReader.EventSink, List<Missing>> events = stream.events(attributes, from, until);
    return sink -> {
      List<Missing> missing =
          events.apply(
              (time, values) ->
                  labels
                      .ifSelected(stream, time)
                      .map(found -> query.projection().event(found, time, values, new long[0]))
                      .ifPresent(sink));
      for (Missing each : missing) {
        Window window = new Window(each.from().toEpochMilli(), each.until().toEpochMilli());
        Map<String, String> found = StreamLabels.at(stream, window.start());
        sink.accept(query.projection().withheld(found, window, each.reason().toString()));
      }
    };
  }
}
