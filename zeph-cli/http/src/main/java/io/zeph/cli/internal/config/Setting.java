package io.zeph.cli.internal.config;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.yaml.YamlValue;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * One key of a daemon's configuration, such as {@code http.maxBodyBytes}.
 *
 * @param parser takes the value and the folder against which a relative path counts
 */
public record Setting<T>(String key, BiFunction<YamlValue, Path, T> parser) {
  public static Setting<String> text(String key) {
    return new Setting<>(key, (value, base) -> value.text());
  }

  public static Setting<Boolean> flag(String key) {
    return new Setting<>(key, (value, base) -> value.bool());
  }

  public static Setting<Integer> integer(String key, int min, int max) {
    return new Setting<>(key, (value, base) -> value.integer(min, max));
  }

  public static Setting<Duration> duration(String key) {
    return new Setting<>(
        key,
        (value, base) -> {
          if (value.duration() == 0) {
            throw value.error(key + " must be longer than 0");
          }
          return Duration.ofMillis(value.duration());
        });
  }

  public static Setting<Duration> durationOrZero(String key) {
    return new Setting<>(key, (value, base) -> Duration.ofMillis(value.duration()));
  }

  public static Setting<Path> path(String key) {
    return new Setting<>(
        key,
        (value, base) -> {
          try {
            return base.resolve(value.text());
          } catch (InvalidPathException e) {
            throw value.error(key + " must be a path");
          }
        });
  }

  /** Converts further, and gives the converter's refusal the value's place. */
  public <R> Setting<R> map(Function<T, R> converter) {
    return new Setting<>(
        key,
        (value, base) -> {
          T parsed = parser.apply(value, base);
          try {
            return converter.apply(parsed);
          } catch (InvalidInputException e) {
            throw value.error(String.valueOf(e.getMessage()));
          }
        });
  }

  /** {@code http.maxBodyBytes} is {@code PREFIX_HTTP_MAX_BODY_BYTES}. */
  String variable(String prefix) {
    return prefix
        + "_"
        + key.replaceAll("([A-Z])", "_$1").replace('.', '_').toUpperCase(Locale.ROOT);
  }
}
