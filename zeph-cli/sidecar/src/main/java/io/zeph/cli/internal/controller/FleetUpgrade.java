package io.zeph.cli.internal.controller;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.cli.internal.http.ApiClient;
import io.zeph.cli.internal.http.ApiJson;
import io.zeph.cli.internal.http.Paging;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.text.Suggestions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Moves all devices of a schema to its latest version, a page of streams at a time. */
final class FleetUpgrade {
  private final ApiClient controller;
  private final @Nullable String from;
  private int streams;
  private int refused;
  private String firstRefusal = "";

  FleetUpgrade(ApiClient controller, @Nullable String from) {
    this.controller = controller;
    this.from = from;
  }

  /**
   * Writes a line for each stream, and returns their number. Fails afterwards if any is refused.
   */
  int run(String schema, Path file) {
    SmallFiles.requireAbsent(file);
    List<String> known = controller.get(OperatorRoutes.SCHEMAS).findValuesAsText("name");
    if (!known.contains(schema)) {
      throw new InvalidInputException(Suggestions.unknown("schema", schema, known));
    }
    // Made first, so that no device is moved whose credentials could not be saved.
    SmallFiles.create(file, "", SmallFiles.Readers.OWNER);
    Paging.read(controller, OperatorRoutes.STREAMS, "id", page -> upgrade(page, schema, file));
    if (refused > 0) {
      throw new InvalidInputException(
          "%d of %d streams were refused, as %s shows; the first is %s"
              .formatted(refused, streams, file, firstRefusal));
    }
    return streams;
  }

  private void upgrade(List<JsonNode> page, String schema, Path file) {
    List<JsonNode> ids =
        page.stream()
            .filter(stream -> stream.path("schema").asText().equals(schema))
            .map(stream -> stream.path("id"))
            .toList();
    JsonNode answer =
        controller.send("POST", EnrolmentRoutes.UPGRADES, new EnrolmentRoutes.Upgrade(ids, from));
    List<String> lines = new ArrayList<>();
    for (JsonNode result : answer.path("results")) {
      streams++;
      if (result.has("error") && refused++ == 0) {
        firstRefusal = result.path("id").asText() + ": " + result.at("/error/message").asText();
      }
      lines.add(ApiJson.write(result));
    }
    try {
      Files.write(file, lines, StandardOpenOption.APPEND);
    } catch (IOException e) {
      throw new ZephException(
          "cannot write " + file + ": " + SmallFiles.describe(e) + "; run this again", e);
    }
  }
}
