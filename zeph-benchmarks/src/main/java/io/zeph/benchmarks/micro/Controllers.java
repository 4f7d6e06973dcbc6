package io.zeph.benchmarks.micro;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.engine.Engine;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.mask.PairScope;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** A plan's controllers, as the one in the middle sees them. */
record Controllers(PrivateKeys self, List<PublicKeys> all) {
  static final PairScope SCOPE = PairScope.ofGroup("zeph", "service", "route");
  static final Bytes PLAN = Hashes.sha256("plan");
  static final Bytes SET_HASH = Hashes.sha256("set");

  static Controllers random(int count) {
    return random(Engine.current(), count);
  }

  /** Any 32 bytes are an X25519 key, and the peers never sign. */
  static Controllers random(Engine engine, int count) {
    SecureRandom random = new SecureRandom();
    PrivateKeys self = PrivateKeys.generate(engine, random);
    List<PublicKeys> all = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      Bytes key = Bytes.of(Secret.random(PublicKeys.KEY_LENGTH, random).expose());
      all.add(i == count / 2 ? self.publicKeys() : new PublicKeys(key, key));
    }
    return new Controllers(self, all);
  }

  /** The bitmap of all but the last {@code dropouts}, who must be fewer than half. */
  long[] present(int dropouts) {
    BitSet present = new BitSet();
    present.set(0, all.size() - dropouts);
    return present.toLongArray();
  }
}
