package io.zeph.controller.internal.trustee.light;

import io.zeph.controller.internal.trustee.core.CachedPeer;
import io.zeph.shared.internal.message.Consent;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** A cohort's members, which counts how often one is looked at. */
final class Members extends AbstractList<LightServerPlan.Member> {
  private final List<LightServerPlan.Member> all = new ArrayList<>();
  private int reads;

  static BitSet dropouts(int... members) {
    BitSet set = new BitSet();
    Arrays.stream(members).forEach(set::set);
    return set;
  }

  void add(int owner, CachedPeer certificate, Consent consent) {
    all.add(
        new LightServerPlan.Member(
            "s" + size(), owner, "owner" + owner, certificate, null, consent));
  }

  int readsDuring(Runnable action) {
    int before = reads;
    action.run();
    return reads - before;
  }

  @Override
  public LightServerPlan.Member get(int index) {
    reads++;
    return all.get(index);
  }

  @Override
  public int size() {
    return all.size();
  }
}
