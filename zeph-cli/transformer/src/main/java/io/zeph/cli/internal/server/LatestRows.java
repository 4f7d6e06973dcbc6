package io.zeph.cli.internal.server;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.query.internal.result.Note;
import io.zeph.query.internal.result.Row;
import io.zeph.server.QueryOutline;
import io.zeph.shared.internal.schema.MetadataAttribute;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Picks the row that stands for each window and group. The console's rows.js does the same. */
final class LatestRows {
  private LatestRows() {}

  /** Takes rows in the order of their writing, and puts each in the place of its window's first. */
  static List<JsonNode> of(QueryOutline query, List<JsonNode> rows) {
    List<QueryOutline.Field> labels =
        query.fields().stream()
            .filter(field -> field.kind().equals("label") && field.attribute() != null)
            .toList();
    boolean namesStreams =
        labels.stream().anyMatch(field -> MetadataAttribute.STREAM_ID.equals(field.attribute()));
    // Only a released row has its pseudonym, so which withheld row it follows cannot be told.
    if (query.scope().equals("events") || (query.scope().equals("stream") && !namesStreams)) {
      return rows;
    }
    List<String> key =
        Stream.concat(Stream.of(Row.WINDOW_START), labels.stream().map(QueryOutline.Field::name))
            .toList();
    Comparator<JsonNode> rank = rank(query);
    Map<List<String>, JsonNode> latest = new LinkedHashMap<>();
    for (JsonNode row : rows) {
      latest.merge(
          key.stream().map(name -> row.hasNonNull(name) ? row.get(name).toString() : "").toList(),
          row,
          (earlier, later) -> rank.compare(later, earlier) >= 0 ? later : earlier);
    }
    return List.copyOf(latest.values());
  }

  /** A RETRY of a window that 0.1.0 released is withheld, which does not take its values back. */
  private static Comparator<JsonNode> rank(QueryOutline query) {
    String revision = Note.REVISION.field();
    boolean revised =
        query.fields().stream().anyMatch(field -> isNote(field) && field.name().equals(revision));
    return Comparator.<JsonNode, Boolean>comparing(
            row -> !row.path(Row.STATUS).asText().equals(Row.WITHHELD))
        .thenComparingLong(row -> revised ? row.path(revision).asLong() : 0);
  }

  /** A selected item can have a note's name. */
  static boolean isNote(QueryOutline.Field field) {
    return field.kind().equals("fixed")
        && Stream.of(Note.values()).anyMatch(note -> note.field().equals(field.name()));
  }
}
