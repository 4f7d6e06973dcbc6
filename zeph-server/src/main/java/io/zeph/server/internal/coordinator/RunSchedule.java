package io.zeph.server.internal.coordinator;

import io.zeph.server.internal.runtime.Machine;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;

/** The {@link GroupRun}s that have work ahead, in the order in which it falls due. */
final class RunSchedule {
  private record Entry(long due, String route) {}

  private final NavigableSet<Entry> byTime =
      new TreeSet<>(Comparator.comparingLong(Entry::due).thenComparing(Entry::route));
  private final Map<String, Entry> byRoute = new HashMap<>();

  /** Makes a route due no later than a time. */
  void wake(String route, long due) {
    Entry known = byRoute.get(route);
    if (due == Machine.NEVER || (known != null && known.due() <= due)) {
      return;
    }
    if (known != null) {
      byTime.remove(known);
    }
    Entry entry = new Entry(due, route);
    byRoute.put(route, entry);
    byTime.add(entry);
  }

  long firstDue() {
    return byTime.isEmpty() ? Machine.NEVER : byTime.first().due();
  }

  List<String> takeDue(long now, int most) {
    List<String> routes = new ArrayList<>();
    while (routes.size() < most && firstDue() <= now) {
      String route = Objects.requireNonNull(byTime.pollFirst()).route();
      byRoute.remove(route);
      routes.add(route);
    }
    return routes;
  }
}
