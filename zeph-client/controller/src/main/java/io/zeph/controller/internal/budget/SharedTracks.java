package io.zeph.controller.internal.budget;

import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.ledger.LedgerException;
import io.zeph.shared.internal.plan.Window;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The tracks of all streams that were released together for one purpose. The ledger has one row for
 * a window, with a bitmap of the streams' numbers, however many they are.
 */
final class SharedTracks {

  /** More streams may join a window until then, as further batches are answered. */
  private static final long SETTLE_MILLIS = 60_000;

  /** Adjacent windows that the same streams have released. */
  private static final class Entry {
    final int layer;
    final RoaringBitmap streams;
    ReleaseRun run;
    boolean merged;

    Entry(int layer, ReleaseRun run, RoaringBitmap streams) {
      this.layer = layer;
      this.run = run;
      this.streams = streams;
    }

    boolean isFor(Window window, int owners) {
      return run.from() == window.start()
          && run.until() == window.end()
          && run.leastOwners() == owners;
    }
  }

  private final long purposeId;
  private final ReleasePurpose purpose;

  /**
   * Entries by their starts. Those of one layer never overlap, so a window's repair is in another.
   */
  private final List<NavigableMap<Long, Entry>> layers = new ArrayList<>();

  private final RoaringBitmap everyStream = new RoaringBitmap();
  private final Set<Entry> unsaved = new LinkedHashSet<>();
  private final Deque<Entry> unmerged = new ArrayDeque<>();

  /** The unsaved entry that the last stream was added to. */
  private @Nullable Entry recent;

  /** The end of the last entry. Most questions are about later time. */
  private long until = Long.MIN_VALUE;

  SharedTracks(long purposeId, ReleasePurpose purpose) {
    this.purposeId = purposeId;
    this.purpose = purpose;
  }

  void load(int layer, ReleaseRun run, byte[] bitmap) {
    RoaringBitmap streams = new RoaringBitmap();
    try {
      streams.deserialize(ByteBuffer.wrap(bitmap));
    } catch (IOException e) {
      throw new LedgerException("the ledger's record of spent time is damaged", e);
    }
    everyStream.or(streams);
    put(new Entry(layer, run, streams));
  }

  RoaringBitmap everyStream() {
    return everyStream;
  }

  /** Adds a window that the stream has not released here, and tells whether it is its first. */
  boolean add(int stream, Window window, int owners, long now) {
    Entry entry = recent;
    if (entry == null || !entry.isFor(window, owners)) {
      entry = entryFor(window, owners, now);
      unsaved.add(entry);
      recent = entry;
    }
    if (entry.run.lastAt() < now) {
      entry.run = new ReleaseRun(window.start(), window.end(), 1, owners, owners, now);
    }
    entry.streams.add(stream);
    return everyStream.checkedAdd(stream);
  }

  void save(Ledger ledger, long now) {
    recent = null;
    while (!unmerged.isEmpty() && isSettled(unmerged.getFirst(), now)) {
      merge(unmerged.removeFirst(), ledger, now);
    }
    for (Entry entry : unsaved) {
      entry.streams.runOptimize();
      ByteBuffer bitmap = ByteBuffer.allocate(entry.streams.serializedSizeInBytes());
      entry.streams.serialize(bitmap);
      ReleaseRun run = entry.run;
      ledger.update(
          "INSERT OR REPLACE INTO spent_together VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
          purposeId,
          entry.layer,
          run.from(),
          run.until(),
          run.windows(),
          run.leastOwners(),
          run.mostOwners(),
          run.lastAt(),
          bitmap.array());
    }
    unsaved.clear();
  }

  Track trackOf(String stream, int number) {
    return new OfStream(stream, number);
  }

  private Entry entryFor(Window window, int owners, long now) {
    int layer = 0;
    for (; layer < layers.size(); layer++) {
      Map.Entry<Long, Entry> last = layers.get(layer).lowerEntry(window.end());
      if (last == null || last.getValue().run.until() <= window.start()) {
        break;
      }
      if (last.getValue().isFor(window, owners)) {
        return last.getValue();
      }
    }
    Entry entry =
        new Entry(
            layer,
            new ReleaseRun(window.start(), window.end(), 1, owners, owners, now),
            new RoaringBitmap());
    put(entry);
    return entry;
  }

  private void put(Entry entry) {
    while (layers.size() <= entry.layer) {
      layers.add(new TreeMap<>());
    }
    layers.get(entry.layer).put(entry.run.from(), entry);
    unmerged.add(entry);
    until = Math.max(until, entry.run.until());
  }

  /** Joins an entry with its neighbours, so that a steady fleet's ledger does not grow. */
  private void merge(Entry entry, Ledger ledger, long now) {
    if (entry.merged) {
      return;
    }
    NavigableMap<Long, Entry> layer = layers.get(entry.layer);
    Entry after = layer.get(entry.run.until());
    Map.Entry<Long, Entry> before = layer.lowerEntry(entry.run.from());
    if (after != null) {
      join(entry, after, ledger, now);
    }
    if (before != null) {
      join(before.getValue(), entry, ledger, now);
    }
  }

  private void join(Entry first, Entry second, Ledger ledger, long now) {
    if (first.run.until() == second.run.from()
        && isSettled(first, now)
        && isSettled(second, now)
        && first.streams.equals(second.streams)) {
      first.run = first.run.followedBy(second.run);
      second.merged = true;
      layers.get(second.layer).remove(second.run.from());
      unsaved.remove(second);
      unsaved.add(first);
      ledger.update(
          "DELETE FROM spent_together WHERE purpose = ? AND layer = ? AND from_millis = ?",
          purposeId,
          second.layer,
          second.run.from());
    }
  }

  private static boolean isSettled(Entry entry, long now) {
    return Math.abs(now - entry.run.lastAt()) >= SETTLE_MILLIS;
  }

  private final class OfStream implements Track {
    private final String stream;
    private final int number;

    OfStream(String stream, int number) {
      this.stream = stream;
      this.number = number;
    }

    @Override
    public String stream() {
      return stream;
    }

    @Override
    public ReleasePurpose purpose() {
      return purpose;
    }

    @Override
    public long purposeId() {
      return purposeId;
    }

    @Override
    public Collection<ReleaseRun> runs() {
      Deque<ReleaseRun> runs = new ArrayDeque<>();
      own(new Window(0, Long.MAX_VALUE))
          .sorted(Comparator.comparingLong(ReleaseRun::from))
          .forEachOrdered(
              run ->
                  runs.add(
                      !runs.isEmpty() && runs.getLast().until() == run.from()
                          ? runs.removeLast().followedBy(run)
                          : run));
      return runs;
    }

    @Override
    public boolean overlaps(Window window) {
      if (window.start() >= until) {
        return false;
      }
      for (NavigableMap<Long, Entry> layer : layers) {
        for (Map.Entry<Long, Entry> at = layer.lowerEntry(window.end());
            at != null && at.getValue().run.until() > window.start();
            at = layer.lowerEntry(at.getKey())) {
          if (at.getValue().streams.contains(number)) {
            return true;
          }
        }
      }
      return false;
    }

    @Override
    public long windowsIn(Window period) {
      return own(period).mapToLong(run -> run.windowsIn(period, purpose.series().windows())).sum();
    }

    /** Its runs that overlap a period, and perhaps the one before. */
    private Stream<ReleaseRun> own(Window period) {
      return layers.stream()
          .flatMap(
              layer ->
                  layer
                      .subMap(
                          Objects.requireNonNullElse(
                              layer.floorKey(period.start()), period.start()),
                          period.end())
                      .values()
                      .stream())
          .filter(entry -> entry.streams.contains(number))
          .map(entry -> entry.run);
    }
  }
}
