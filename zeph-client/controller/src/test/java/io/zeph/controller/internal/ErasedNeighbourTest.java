package io.zeph.controller.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.party.internal.keys.FileKeyStore;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A key whose leaf lies close to a destroyed one is under a node that only the key file holds. */
class ErasedNeighbourTest {
  private static final byte[] SEED = Bytes.utf8("s".repeat(32)).toArray();

  @TempDir Path folder;

  @Test
  void neighbourOfADestroyedKey_opensUntilItIsDestroyedToo() {
    List<String> ids = neighbours();
    Path file = folder.resolve("keys");
    FileKeyStore store = new FileKeyStore(file);
    byte[] first = store.wrap(ids.get(0), SEED);
    byte[] second = store.wrap(ids.get(1), SEED);

    store.destroy(ids.get(0));
    for (FileKeyStore each : List.of(store, new FileKeyStore(file))) {
      assertThat(each.unwrap(ids.get(0), first)).isEmpty();
      assertThat(each.unwrap(ids.get(1), second)).contains(SEED);
    }

    store.destroy(ids.get(1));
    assertThat(store.unwrap(ids.get(1), second)).isEmpty();
  }

  /** Two ids whose paths share their first 24 steps. */
  private static List<String> neighbours() {
    Map<Bytes, String> byPath = new HashMap<>();
    for (int i = 0; ; i++) {
      String id = "id" + i;
      String other =
          byPath.put(Hashes.sha256("zeph/v1/wrap-leaf", Bytes.utf8(id).toArray()).prefix(3), id);
      if (other != null) {
        return List.of(other, id);
      }
    }
  }
}
