package io.zeph.cli.internal.server;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.query.internal.result.Row;
import io.zeph.server.QueryOutline;
import io.zeph.server.internal.message.ServerOutbox;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.HashSet;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;

/** Tells the rows of one launch from those of other queries with its name. */
final class LaunchRows {
  private final ChosenLaunch chosen;
  private final RowDecoder decoder;
  private final Set<String> fields = new HashSet<>(Set.of(Row.SEALED));

  LaunchRows(ChosenLaunch chosen, RowDecoder decoder) {
    this.chosen = chosen;
    this.decoder = decoder;
    chosen.query().fields().stream().map(QueryOutline.Field::name).forEach(fields::add);
  }

  /**
   * Release 0.1.0 wrote no header, and kept only the last query of a name, which is now the oldest.
   * A row without one is that query's if it was written after the launch and has its shape.
   */
  boolean isOwn(ConsumerRecord<String, byte[]> row) {
    Header header = row.headers().lastHeader(ServerOutbox.LAUNCH_HEADER);
    if (header != null) {
      return header.value() != null
          && chosen.id().equals(new String(header.value(), StandardCharsets.UTF_8));
    }
    return chosen.oldest()
        && row.timestamp() >= chosen.launch().id()
        && decoder.decode(row.value()).filter(this::fits).isPresent();
  }

  /** For the oldest launch: whether a row is of a query before it. */
  boolean isForgotten(ConsumerRecord<String, byte[]> row) {
    return row.headers().lastHeader(ServerOutbox.LAUNCH_HEADER) == null && !isOwn(row);
  }

  private boolean fits(JsonNode row) {
    String start =
        row.path(row.hasNonNull(Row.WINDOW_START) ? Row.WINDOW_START : Row.TIME).asText();
    try {
      return row.propertyStream().allMatch(field -> fields.contains(field.getKey()))
          && !Instant.parse(start).isBefore(chosen.query().from());
    } catch (DateTimeParseException e) {
      return false;
    }
  }
}
