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
  private record Entry(long due, String run) {}

  private final NavigableSet<Entry> byTime =
      new TreeSet<>(Comparator.comparingLong(Entry::due).thenComparing(Entry::run));
  private final Map<String, Entry> byRun = new HashMap<>();

  /** Makes a run due no later than a time. */
  void wake(String run, long due) {
    Entry known = byRun.get(run);
    if (due == Machine.NEVER || (known != null && known.due() <= due)) {
      return;
    }
    if (known != null) {
      byTime.remove(known);
    }
    Entry entry = new Entry(due, run);
    byRun.put(run, entry);
    byTime.add(entry);
  }

  long firstDue() {
    return byTime.isEmpty() ? Machine.NEVER : byTime.first().due();
  }

  List<String> takeDue(long now, int most) {
    List<String> due = new ArrayList<>();
    while (due.size() < most && firstDue() <= now) {
      Entry entry = Objects.requireNonNull(byTime.pollFirst());
      byRun.remove(entry.run());
      due.add(entry.run());
    }
    return due;
  }
}
