package io.zeph.shared.internal.wire;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;

/** Cuts lists into pieces that fit a message. */
public final class Chunks {
  private Chunks() {}

  public static <T> List<List<T>> of(List<T> items, int size) {
    List<List<T>> chunks = new ArrayList<>();
    for (int first = 0; first < items.size(); first += size) {
      chunks.add(items.subList(first, Math.min(items.size(), first + size)));
    }
    return chunks;
  }

  /** Pieces whose sizes add up to at most {@code most}. A larger item is a piece by itself. */
  public static <T> List<List<T>> bySize(List<T> items, ToIntFunction<T> sizeOf, int most) {
    List<List<T>> chunks = new ArrayList<>();
    int first = 0;
    long size = 0;
    for (int next = 0; next < items.size(); next++) {
      int own = sizeOf.applyAsInt(items.get(next));
      if (next > first && size + own > most) {
        chunks.add(items.subList(first, next));
        first = next;
        size = 0;
      }
      size += own;
    }
    if (first < items.size()) {
      chunks.add(items.subList(first, items.size()));
    }
    return chunks;
  }
}
