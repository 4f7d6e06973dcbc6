package io.zeph.server.internal.runtime;

import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.wire.Format;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Decodes the messages of one topic, and hands each to the handler of its format. */
public final class Dispatcher {
  /** Gets the bytes too, since the message's tag or signature is not yet verified. */
  public interface Handler<T> {
    Optional<Rejection> handle(T message, byte[] bytes, long now);
  }

  /** Decodes for itself. */
  public interface RawHandler {
    Optional<Rejection> handle(byte[] bytes, long now);
  }

  private record Route(Predicate<byte[]> takes, RawHandler handler) {}

  private final List<Route> routes = new ArrayList<>();
  private final RawHandler fallback;

  public Dispatcher(RawHandler fallback) {
    this.fallback = fallback;
  }

  public void on(Predicate<byte[]> takes, RawHandler handler) {
    routes.add(new Route(takes, handler));
  }

  public <T> void onTagged(Format<T> format, Handler<T> handler) {
    on(
        format::matches,
        (bytes, now) -> {
          T message = format.tryDecodeTagged(bytes).orElse(null);
          return message == null
              ? Optional.of(Rejection.MALFORMED)
              : handler.handle(message, bytes, now);
        });
  }

  public Optional<Rejection> handle(byte[] bytes, long now) {
    if (bytes.length > Topics.MAX_MESSAGE_BYTES) {
      return Optional.of(Rejection.TOO_LARGE);
    }
    for (Route route : routes) {
      if (route.takes().test(bytes)) {
        return route.handler().handle(bytes, now);
      }
    }
    return fallback.handle(bytes, now);
  }
}
