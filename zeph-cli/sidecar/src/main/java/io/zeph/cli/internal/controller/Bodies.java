package io.zeph.cli.internal.controller;

import io.zeph.cli.internal.http.ApiJson;
import io.zeph.controller.DeviceOptions;
import io.zeph.controller.PolicyText;
import io.zeph.shared.InvalidInputException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The JSON that the controller's API takes, and the lines of text that it hands out. */
final class Bodies {
  private Bodies() {}

  record NewOwner(String name) {
    NewOwner {
      ApiJson.require("name", name);
    }
  }

  /** A certificate, or a request for one. */
  record Pem(String pem) {
    Pem {
      ApiJson.require("pem", pem);
    }
  }

  record Policy(@Nullable String source, String yaml, boolean backfill) {
    Policy {
      ApiJson.require("yaml", yaml);
    }

    PolicyText text() {
      PolicyText text = PolicyText.of(Objects.requireNonNullElse(source, "policy"), yaml);
      return backfill ? text.withBackfill() : text;
    }
  }

  record Choice(
      String option,
      @Nullable Integer clients,
      @Nullable String window,
      @Nullable String function,
      @Nullable Terms also,
      @Nullable List<String> trustees,
      boolean backfill) {
    Choice {
      ApiJson.require("option", option);
    }

    /** As a policy spells them. */
    Object terms() {
      Map<String, Object> first = new Terms(option, clients, window, function).spelled();
      return also == null ? first : List.of(first, also.spelled());
    }
  }

  /**
   * An option, what is picked from its lists, and the hash of the function that is approved with
   * it.
   */
  record Terms(
      String option,
      @Nullable Integer clients,
      @Nullable String window,
      @Nullable String function) {
    Terms {
      ApiJson.require("option", option);
    }

    Map<String, Object> spelled() {
      Map<String, Object> terms = new LinkedHashMap<>(Map.of("option", option));
      if (clients != null) {
        terms.put("clients", clients);
      }
      if (window != null) {
        terms.put("window", window);
      }
      if (function != null) {
        terms.put("function", function);
      }
      return terms;
    }
  }

  record Metadata(Map<String, String> metadata) {
    Metadata {
      ApiJson.require("metadata", metadata);
      metadata = Map.copyOf(metadata);
    }
  }

  record Device(@Nullable List<String> rawAttributes, boolean perEvent, boolean legacySdk) {
    Device {
      rawAttributes = rawAttributes == null ? null : List.copyOf(rawAttributes);
    }

    DeviceOptions options() {
      return new DeviceOptions(rawAttributes, perEvent, legacySdk);
    }
  }

  record NewStream(
      String id,
      String schema,
      @Nullable Map<String, String> metadata,
      @Nullable Policy policy,
      @Nullable Device device) {
    NewStream {
      ApiJson.require("id", id);
      ApiJson.require("schema", schema);
      metadata = metadata == null ? null : Map.copyOf(metadata);
    }
  }

  record NewDevice(
      @Nullable String from, @Nullable Device device, @Nullable String deviceCertificate) {}

  record OwnerFile(String file) {}

  record Import(String file, @Nullable String from) {
    Import {
      ApiJson.require("file", file);
    }
  }

  /** Credentials by stream. */
  record Imported(Map<String, String> credentials) {
    @Override
    public String toString() {
      return "Imported[redacted]";
    }
  }

  record Credentials(String credentials) {
    @Override
    public String toString() {
      return "Credentials[redacted]";
    }
  }

  static Instant time(String text) {
    try {
      Instant time = Instant.parse(text);
      if (!time.isBefore(Instant.EPOCH) && time.atZone(ZoneOffset.UTC).getYear() <= 9999) {
        return time;
      }
    } catch (DateTimeException e) {
      // Refused below.
    }
    throw new InvalidInputException("write a time from 1970 on, such as 2024-03-01T00:00:00Z");
  }
}
