package io.zeph.controller.internal.token;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All open claims, oldest first. They are linked to each other, so leaving costs no search. */
final class ClaimQueue {
  private @Nullable Claim oldest;
  private @Nullable Claim newest;
  private int size;

  void add(Claim claim) {
    claim.older = newest;
    if (newest == null) {
      oldest = claim;
    } else {
      newest.newer = claim;
    }
    newest = claim;
    size++;
  }

  void remove(Claim claim) {
    if (claim.older == null) {
      oldest = claim.newer;
    } else {
      claim.older.newer = claim.newer;
    }
    if (claim.newer == null) {
      newest = claim.older;
    } else {
      claim.newer.older = claim.older;
    }
    claim.older = null;
    claim.newer = null;
    size--;
  }

  int size() {
    return size;
  }

  /** A copy of the oldest ones, up to the first that came at a time or later. */
  List<Claim> before(long millis) {
    List<Claim> found = new ArrayList<>();
    for (Claim claim = oldest; claim != null && claim.since < millis; claim = claim.newer) {
      found.add(claim);
    }
    return found;
  }
}
