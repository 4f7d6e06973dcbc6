package io.zeph.cli.internal.http;

import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.zeph.cli.internal.config.SmallFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;

/** The routes that every daemon serves without a token. None shows an owner or a result. */
public final class StatusRoutes {
  private StatusRoutes() {}

  /**
   * Makes the routes.
   *
   * @param obstacle says why the daemon cannot do its work now, if it cannot
   * @param openApi the name of the API's document among this package's resources
   */
  public static List<Route> of(
      Supplier<Optional<String>> obstacle, PrometheusMeterRegistry meters, String openApi) {
    return of(obstacle, Optional::empty, meters, openApi);
  }

  /** The same, with a {@code warning} that needs an operator although the daemon is ready. */
  public static List<Route> of(
      Supplier<Optional<String>> obstacle,
      Supplier<Optional<String>> warning,
      PrometheusMeterRegistry meters,
      String openApi) {
    return withCodes(
        () -> obstacle.get().map(text -> new ApiException(ErrorCode.UNAVAILABLE, text)),
        warning,
        meters,
        openApi);
  }

  /** The same, with a code for the obstacle. */
  public static List<Route> withCodes(
      Supplier<Optional<ApiException>> obstacle,
      Supplier<Optional<String>> warning,
      PrometheusMeterRegistry meters,
      String openApi) {
    String document = resource(openApi);
    return List.of(
        Route.get("/health/live", Access.OPEN, call -> call.reply(Map.of("status", "live"))),
        Route.get("/health/ready", Access.OPEN, call -> ready(call, obstacle.get(), warning.get())),
        Route.get(
            "/metrics",
            Access.OPEN,
            call -> call.replyText("text/plain; version=0.0.4; charset=utf-8", meters.scrape())),
        Route.get(
            "/openapi.yaml", Access.OPEN, call -> call.replyText("application/yaml", document)));
  }

  private static void ready(Call call, Optional<ApiException> obstacle, Optional<String> warning) {
    if (obstacle.isPresent()) {
      call.reply(
          ErrorCode.UNAVAILABLE.status(),
          Map.of(
              "code",
              obstacle.get().code().code(),
              "message",
              String.valueOf(obstacle.get().getMessage())));
    } else {
      call.reply(
          warning
              .map(text -> Map.of("status", "ready", "warning", text))
              .orElse(Map.of("status", "ready")));
    }
  }

  private static String resource(String name) {
    try (InputStream in = StatusRoutes.class.getResourceAsStream(name)) {
      return SmallFiles.read(Objects.requireNonNull(in, name), name);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
