package io.zeph.controller.internal.trustee.light;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.Kdf;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.report.LightKeys;
import io.zeph.shared.internal.message.Registrant;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** All that a light server derives from its one secret. It keeps nothing for any device. */
public final class DerivedKeys {
  private static final int SECRET_LENGTH = 32;

  private final Secret seed;
  private final MacKey ids;
  private final MacKey fingerprints;
  private @Nullable LightKeys keys;

  public DerivedKeys(Secret seed) {
    this.seed = seed;
    this.ids = MacKey.of(Kdf.derive(seed, "zeph/v1/light-ids", SECRET_LENGTH));
    this.fingerprints = MacKey.of(Kdf.derive(seed, "zeph/v1/light-fingerprints", SECRET_LENGTH));
  }

  /**
   * Made at first need, since a trustee without the native library can still serve its own
   * protocol.
   */
  public LightKeys keys() {
    if (keys == null) {
      keys = LightKeys.of(Kdf.derive(seed, "zeph/v1/light-keys", SECRET_LENGTH));
    }
    return keys;
  }

  /**
   * From a {@link Registrant#name}, and the owner's keys, so that a registration ends with those.
   * It is keyed, so that nobody can search for two with one key.
   */
  public Bytes idOf(Bytes ownerKeysId, byte[] name) {
    byte[] both = Hashes.frame("zeph/v1/light-id", ownerKeysId.toArray(), name);
    return Bytes.wrap(ids.hmac(both, both.length));
  }

  <T> Bytes fingerprints(List<T> items, Function<T, String> nameOf) {
    return RosterDigest.pack(
        items.stream()
            .map(item -> nameOf.apply(item).getBytes(StandardCharsets.UTF_8))
            .mapToLong(name -> ByteBuffer.wrap(fingerprints.hmac(name, name.length)).getLong())
            .toArray());
  }
}
