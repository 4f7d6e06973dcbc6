package io.zeph.server.internal.runtime;

import java.util.ArrayList;
import java.util.List;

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
}
