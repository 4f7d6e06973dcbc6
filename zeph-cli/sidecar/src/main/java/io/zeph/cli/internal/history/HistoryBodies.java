package io.zeph.cli.internal.history;

import io.zeph.cli.internal.http.ApiJson;
import io.zeph.controller.GrantRequest;
import io.zeph.controller.Retention;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.text.Durations;
import io.zeph.shared.internal.text.Suggestions;
import io.zeph.shared.internal.text.Times;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The JSON that the controller's routes for history take. */
final class HistoryBodies {
  private HistoryBodies() {}

  record NewGrant(
      String view,
      String grantee,
      List<String> streams,
      List<String> attributes,
      String from,
      @Nullable String until,
      @Nullable String resolution,
      boolean raw,
      boolean acceptWarnings,
      @Nullable Boolean dryRun) {
    NewGrant {
      ApiJson.require("view", view);
      ApiJson.require("grantee", grantee);
      ApiJson.require("streams", streams);
      ApiJson.require("attributes", attributes);
      ApiJson.require("from", from);
      streams = List.copyOf(streams);
      attributes = List.copyOf(attributes);
    }

    GrantRequest request(String owner) {
      return new GrantRequest(
          owner,
          view,
          grantee,
          streams,
          attributes,
          Times.require("from", from),
          until == null ? null : Times.require("until", until),
          optional("resolution", resolution),
          raw);
    }
  }

  record Reader(String key) {
    Reader {
      ApiJson.require("key", key);
    }
  }

  record Ages(
      @Nullable String rollUpAfter, @Nullable String resolution, @Nullable String deleteAfter) {
    Retention retention() {
      return new Retention(
          optional("the age for roll-up", rollUpAfter),
          optional("resolution", resolution),
          optional("the age for deletion", deleteAfter));
    }
  }

  record Range(String from, String until) {
    Range {
      ApiJson.require("from", from);
      ApiJson.require("until", until);
    }
  }

  record RollUp(String from, String until, String resolution) {
    RollUp {
      ApiJson.require("from", from);
      ApiJson.require("until", until);
      ApiJson.require("resolution", resolution);
    }
  }

  static Duration duration(String what, String text) {
    return Duration.ofMillis(
        Durations.parse(text)
            .orElseThrow(
                () ->
                    new InvalidInputException(
                        "%s %s is not a duration like %s"
                            .formatted(what, Suggestions.quote(text), Durations.EXAMPLES))));
  }

  private static @Nullable Duration optional(String what, @Nullable String text) {
    return text == null ? null : duration(what, text);
  }
}
