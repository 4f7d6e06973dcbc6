package io.zeph.cli.internal.terminal;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Applies {@code ZEPH_LOG} on top of {@code simplelogger.properties}. It holds a level for all
 * loggers, {@code LOGGER=LEVEL} pairs, or both, separated by commas.
 */
public final class Logging {
  private static final String PREFIX = "org.slf4j.simpleLogger.";
  private static final List<String> LEVELS =
      List.of("off", "error", "warn", "info", "debug", "trace");
  private static final List<String> KAFKA_LOGGERS =
      List.of("kafka", "org.apache.kafka", "state.change.logger");

  private static final String HEALTH_LOGGER = "io.zeph.cli.internal.daemon.HealthWatch";

  private Logging() {}

  /** Takes effect only before the first logger is made. Returns what it did not understand. */
  public static List<String> configure(Map<String, String> environment) {
    List<String> warnings = new ArrayList<>();
    for (String setting : environment.getOrDefault("ZEPH_LOG", "").split(",", -1)) {
      int equals = setting.indexOf('=');
      String logger = setting.substring(0, Math.max(equals, 0)).strip();
      String level = setting.substring(equals + 1).strip().toLowerCase(Locale.ROOT);
      if (LEVELS.contains(level)) {
        setLevel(logger, level);
      } else if (!setting.isBlank()) {
        warnings.add("ZEPH_LOG: '" + level + "' is not one of " + String.join(", ", LEVELS));
      }
    }
    return warnings;
  }

  private static void setLevel(String logger, String level) {
    if (logger.isEmpty()) {
      System.setProperty(PREFIX + "defaultLogLevel", level);
      System.setProperty(PREFIX + "log." + HEALTH_LOGGER, level);
    }
    boolean allOfKafka = logger.isEmpty() || logger.equals("kafka");
    for (String name : allOfKafka ? KAFKA_LOGGERS : List.of(logger)) {
      System.setProperty(PREFIX + "log." + name, level);
    }
  }
}
