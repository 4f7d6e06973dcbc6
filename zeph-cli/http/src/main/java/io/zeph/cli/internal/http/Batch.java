package io.zeph.cli.internal.http;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * Requests of the form {@code {"items": [...]}}, whose answer has a result for each item, in order.
 * An item that is refused has an {@code error}, and stops no other.
 */
public final class Batch {
  public static final int MAX_ITEMS = 1000;

  /** Leaves each item room for a long ID token or certificate. */
  public static final int MAX_BYTES = 16 << 20;

  /** Why one item was refused. */
  public record Failure(String code, String message) {
    public Failure(ErrorCode code, String message) {
      this(code.code(), message);
    }

    /** The same as the failure of a whole request. */
    public ApiException toException() {
      return new ApiException(
          Arrays.stream(ErrorCode.values())
              .filter(known -> known.code().equals(code))
              .findFirst()
              .orElse(ErrorCode.UNAVAILABLE),
          message);
    }
  }

  record Body(List<JsonNode> items) {
    Body {
      ApiJson.require("items", items);
    }
  }

  private Batch() {}

  public static <T> List<T> read(Call call, Class<T> type) {
    return items(call.body(Body.class, MAX_BYTES).items(), type);
  }

  /** For a body with further fields. */
  public static <T> List<T> items(List<JsonNode> items, Class<T> type) {
    if (items.size() > MAX_ITEMS) {
      throw new ApiException(
          ErrorCode.BATCH_TOO_LARGE,
          "a batch has at most " + MAX_ITEMS + " items, not " + items.size());
    }
    List<T> read = new ArrayList<>();
    for (JsonNode item : items) {
      try {
        read.add(ApiJson.read(String.valueOf(item), type));
      } catch (IllegalArgumentException e) {
        throw new ApiException(
            ErrorCode.MALFORMED_REQUEST, "items." + read.size() + ": " + e.getMessage());
      }
    }
    return read;
  }

  public static void reply(Call call, List<?> results) {
    call.reply(Map.of("results", results));
  }
}
