package io.zeph.shared.internal.message;

import java.util.List;
import java.util.Map;

/** The metadata that a stream had until a change. The first also holds for all earlier time. */
public record FormerMetadata(long untilMillis, Map<String, String> values) {
  public static final int MAX_PER_STREAM = 1000;

  /** The metadata in force at an instant, from the former ones, oldest first, and the present. */
  public static Map<String, String> inForce(
      List<FormerMetadata> former, Map<String, String> present, long millis) {
    Map<String, String> values = present;
    for (int i = former.size() - 1; i >= 0 && former.get(i).untilMillis() > millis; i--) {
      values = former.get(i).values();
    }
    return values;
  }
}
