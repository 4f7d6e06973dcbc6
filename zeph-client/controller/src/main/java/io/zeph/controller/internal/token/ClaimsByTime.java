package io.zeph.controller.internal.token;

import io.zeph.shared.internal.plan.Window;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/** One stream's claims, indexed by their windows. */
final class ClaimsByTime {
  /**
   * By length and then by start, since among windows of one length the overlapping ones are a
   * range.
   */
  private final Map<Long, NavigableMap<Long, List<Claim>>> byLength = new HashMap<>(2);

  private int size;

  void add(Claim claim) {
    byLength
        .computeIfAbsent(claim.window().length(), unused -> new TreeMap<>())
        .computeIfAbsent(claim.window().start(), unused -> new ArrayList<>(1))
        .add(claim);
    size++;
  }

  void remove(Claim claim) {
    Window window = claim.window();
    NavigableMap<Long, List<Claim>> byStart = Objects.requireNonNull(byLength.get(window.length()));
    List<Claim> claims = Objects.requireNonNull(byStart.get(window.start()));
    claims.remove(claim);
    if (claims.isEmpty()) {
      byStart.remove(window.start());
    }
    if (byStart.isEmpty()) {
      byLength.remove(window.length());
    }
    size--;
  }

  int size() {
    return size;
  }

  List<Claim> overlapping(Window time) {
    List<Claim> found = new ArrayList<>();
    byLength.forEach(
        (length, byStart) ->
            byStart
                .subMap(time.start() - length, false, time.end(), false)
                .values()
                .forEach(found::addAll));
    return found;
  }
}
