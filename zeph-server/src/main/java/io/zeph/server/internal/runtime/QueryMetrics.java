package io.zeph.server.internal.runtime;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What the coordinators of one process report about each query, by its name. Counters belong to the
 * process, and gauges to a partition, which may move to another process. It is thread-safe.
 */
public final class QueryMetrics {
  /** How long counters outlive a query's gauges, so that their last steps are still scraped. */
  static final Duration LINGER = Duration.ofMinutes(15);

  private static final long NONE = Long.MIN_VALUE;

  /**
   * One query's figures, over this process's partitions.
   *
   * @param active whether one of these partitions holds the query; if not, only the counters apply
   */
  public record Snapshot(
      long released,
      SortedMap<String, Long> withheld,
      long revised,
      long recovered,
      boolean active,
      long open,
      long dormant,
      @Nullable Instant lastReleased) {}

  private static final class Query {
    final SortedMap<String, Long> withheld = new TreeMap<>();
    final Map<Gauges, Windows> byPartition = new HashMap<>();
    long released;
    long revised;
    long recovered;
    long lastReleased = NONE;
    long changedAt;

    Snapshot snapshot() {
      long open = 0;
      long dormant = 0;
      long last = lastReleased;
      for (Windows windows : byPartition.values()) {
        open += windows.open;
        dormant += windows.dormant;
        last = Math.max(last, windows.lastReleased);
      }
      boolean active = !byPartition.isEmpty();
      return new Snapshot(
          released,
          Collections.unmodifiableSortedMap(new TreeMap<>(withheld)),
          revised,
          recovered,
          active,
          open,
          dormant,
          active && last != NONE ? Instant.ofEpochMilli(last) : null);
    }
  }

  private static final class Windows {
    long open;
    long dormant;
    long lastReleased = NONE;
  }

  private final LongSupplier nanoTime;
  private final Map<String, Query> queries = new HashMap<>();
  private final Map<Integer, Gauges> partitions = new HashMap<>();

  public QueryMetrics() {
    this(System::nanoTime);
  }

  QueryMetrics(LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
  }

  /** Counts a released row, also one that is {@link #revised} or {@link #recovered}. */
  public synchronized void released(String query, long windowEndMillis) {
    Query figures = change(query);
    figures.released++;
    figures.lastReleased = Math.max(figures.lastReleased, windowEndMillis);
  }

  public synchronized void withheld(String query, String reason) {
    change(query).withheld.merge(reason, 1L, Long::sum);
  }

  /** Counts a released row that follows a released row of the same window. */
  public synchronized void revised(String query) {
    change(query).revised++;
  }

  /** Counts the first released row of a window that had been withheld. */
  public synchronized void recovered(String query) {
    change(query).recovered++;
  }

  /** Starts a partition's gauges from zero. Its earlier ones are closed. */
  public synchronized Gauges gaugesOf(int partition) {
    Gauges earlier = partitions.get(partition);
    if (earlier != null) {
      earlier.close();
    }
    Gauges gauges = new Gauges(partition);
    partitions.put(partition, gauges);
    return gauges;
  }

  public synchronized SortedMap<String, Snapshot> snapshot() {
    dropEnded();
    SortedMap<String, Snapshot> all = new TreeMap<>();
    queries.forEach((name, figures) -> all.put(name, figures.snapshot()));
    return all;
  }

  private Query change(String query) {
    Query figures = queries.get(query);
    if (figures == null) {
      // Also here, since a library's user may never ask for a snapshot.
      dropEnded();
      figures = new Query();
      queries.put(query, figures);
    }
    figures.changedAt = nanoTime.getAsLong();
    return figures;
  }

  private void dropEnded() {
    long now = nanoTime.getAsLong();
    queries
        .values()
        .removeIf(query -> query.byPartition.isEmpty() && now - query.changedAt > LINGER.toNanos());
  }

  /** What one partition holds now. Once closed or replaced, it ignores every call. */
  public final class Gauges {
    private final int partition;

    private Gauges(int partition) {
      this.partition = partition;
    }

    /** Changes the numbers of open and dormant windows. Zeros just make the query known. */
    public void add(String query, int openDelta, int dormantDelta) {
      synchronized (QueryMetrics.this) {
        if (isCurrent()) {
          Windows windows = windowsOf(query);
          windows.open += openDelta;
          windows.dormant += dormantDelta;
        }
      }
    }

    /** An earlier window than the latest known one changes nothing. */
    public void lastReleased(String query, long windowEndMillis) {
      synchronized (QueryMetrics.this) {
        if (isCurrent()) {
          Windows windows = windowsOf(query);
          windows.lastReleased = Math.max(windows.lastReleased, windowEndMillis);
        }
      }
    }

    /** Says that the partition holds nothing of the query any more, in any of its groups. */
    public void forget(String query) {
      synchronized (QueryMetrics.this) {
        Query figures = queries.get(query);
        if (figures != null && figures.byPartition.remove(this) != null) {
          figures.changedAt = nanoTime.getAsLong();
          if (figures.byPartition.isEmpty()) {
            // The name's next launch may cover earlier time.
            figures.lastReleased = NONE;
          }
        }
      }
    }

    public void close() {
      synchronized (QueryMetrics.this) {
        if (partitions.remove(partition, this)) {
          List.copyOf(queries.keySet()).forEach(this::forget);
        }
      }
    }

    private boolean isCurrent() {
      return equals(partitions.get(partition));
    }

    private Windows windowsOf(String query) {
      return change(query).byPartition.computeIfAbsent(this, unused -> new Windows());
    }
  }
}
