package io.zeph.controller.internal.budget;

import java.util.AbstractList;
import java.util.Arrays;
import java.util.List;
import java.util.RandomAccess;
import java.util.function.Function;

/**
 * One owner's items in the order of their streams' names, and else of their arrival. For the usual
 * single item it is a third of a map's size, and it still serves thousands.
 */
public final class ByStream<T> extends AbstractList<T> implements RandomAccess {
  private static final Object[] NONE = {};

  private final Function<T, String> streamOf;
  private Object[] items = NONE;

  public ByStream(Function<T, String> streamOf) {
    this.streamOf = streamOf;
  }

  @Override
  @SuppressWarnings("unchecked") // Only insert fills the array.
  public T get(int index) {
    return (T) items[index];
  }

  @Override
  public int size() {
    return items.length;
  }

  /** It holds until the next insertion. */
  public List<T> of(String stream) {
    if (items.length > 0
        && streamOf.apply(get(0)).equals(stream)
        && streamOf.apply(get(items.length - 1)).equals(stream)) {
      return this;
    }
    int end = endOf(stream);
    int start = end;
    while (start > 0 && streamOf.apply(get(start - 1)).equals(stream)) {
      start--;
    }
    return start == end ? List.of() : subList(start, end);
  }

  public void insert(T item) {
    int at = endOf(streamOf.apply(item));
    Object[] longer = Arrays.copyOf(items, items.length + 1);
    System.arraycopy(items, at, longer, at + 1, items.length - at);
    longer[at] = item;
    items = longer;
    modCount++;
  }

  /** The position after all items of this stream and of earlier ones. */
  private int endOf(String stream) {
    int low = 0;
    for (int high = items.length; low < high; ) {
      int middle = (low + high) >>> 1;
      if (streamOf.apply(get(middle)).compareTo(stream) <= 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
