package io.zeph.cli.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Kdf;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.auth.Box;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Base64;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets a browser keep a daemon's state, which it can neither read nor change. So any instance with
 * the same key can go on from there.
 */
final class Sealer {
  private record Envelope(String purpose, long expires, JsonNode value) {}

  private final Supplier<Secret> key;
  private final InstantSource clock;
  private @Nullable Secret derived;

  /** Asks for the key only when the first browser signs in. */
  Sealer(Supplier<Secret> key, InstantSource clock) {
    this.key = key;
    this.clock = clock;
  }

  String seal(String purpose, Duration life, Object value) {
    Envelope envelope =
        new Envelope(purpose, clock.millis() + life.toMillis(), ApiJson.MAPPER.valueToTree(value));
    Bytes sealed = box().seal(ApiJson.write(envelope).getBytes(UTF_8));
    return Base64.getUrlEncoder().withoutPadding().encodeToString(sealed.toArray());
  }

  /** Empty unless this key sealed the text for this purpose, and its life has not run out. */
  <T> Optional<T> open(String purpose, String text, Class<T> type) {
    byte[] sealed;
    try {
      sealed = Base64.getUrlDecoder().decode(text);
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
    return box()
        .open(Bytes.wrap(sealed))
        .map(json -> ApiJson.read(new String(json, UTF_8), Envelope.class))
        .filter(found -> found.purpose().equals(purpose) && clock.millis() < found.expires())
        .map(found -> ApiJson.MAPPER.convertValue(found.value(), type));
  }

  /** A box serves one thread. */
  private synchronized Box box() {
    if (derived == null) {
      derived = Kdf.derive(key.get(), "zeph/v2/session-key", 32);
    }
    return new Box(derived);
  }
}
