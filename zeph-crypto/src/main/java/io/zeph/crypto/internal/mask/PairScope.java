package io.zeph.crypto.internal.mask;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;

/** What a pair key is bound to, beside its two parties. Equal scopes give equal keys. */
public record PairScope(String label, Bytes context) {

  /** For all generations of one group, so that keys and graphs outlive a change of roster. */
  public static PairScope ofGroup(String deployment, String service, String route) {
    return new PairScope(
        "zeph/v2/pair-key",
        Bytes.wrap(
            Hashes.frame(deployment, Bytes.utf8(service).toArray(), Bytes.utf8(route).toArray())));
  }

  /** For a plan that 0.1.0 made, some of whose tokens may have been sent before the upgrade. */
  public static PairScope ofPlan(Bytes id) {
    return new PairScope("zeph/v1/pair-key", id);
  }
}
