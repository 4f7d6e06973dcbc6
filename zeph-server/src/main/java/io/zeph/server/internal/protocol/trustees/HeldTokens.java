package io.zeph.server.internal.protocol.trustees;

import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.message.Descriptor;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/** The masked tokens of windows that have not ended, with a row for each descriptor. */
final class HeldTokens {

  /**
   * @param values those of the members that the descriptor does not omit
   */
  record HeldToken(Descriptor descriptor, Words values) {
    List<Integer> members() {
      return descriptor.positions().mapToObj(descriptor.members()::get).toList();
    }

    /** Each member's values, by its position in the descriptor. */
    SortedMap<Integer, long[]> byPosition() {
      int[] positions = descriptor.positions().toArray();
      int width = values.length() / positions.length;
      SortedMap<Integer, long[]> each = new TreeMap<>();
      for (int at = 0; at < positions.length; at++) {
        each.put(positions[at], Arrays.copyOfRange(values.array(), at * width, (at + 1) * width));
      }
      return each;
    }
  }

  private final Table<HeldToken> table;

  HeldTokens(Store store) {
    table = new Table<>(store, FormatId.HELD_TOKEN, HeldToken.class);
  }

  /**
   * Keeps each member's first values. False if another descriptor begins with the same member,
   * which no honest party makes.
   */
  boolean add(Key window, HeldToken token) {
    Descriptor descriptor = token.descriptor();
    Key key = window.and(descriptor.members().get(0));
    HeldToken earlier = table.get(key).orElse(null);
    if (earlier == null) {
      table.put(key, token);
      return true;
    }
    BitSet none = new BitSet();
    if (!earlier.descriptor().only(none).equals(descriptor.only(none))) {
      return false;
    }
    SortedMap<Integer, long[]> both = token.byPosition();
    both.putAll(earlier.byPosition());
    BitSet positions = new BitSet();
    both.keySet().forEach(positions::set);
    table.put(
        key,
        new HeldToken(
            descriptor.only(positions),
            Words.wrap(both.values().stream().flatMapToLong(Arrays::stream).toArray())));
    return true;
  }

  /** The action must not write to the store. */
  void forEach(Key window, Consumer<HeldToken> action) {
    table.forEachUnder(window, (token, member) -> action.accept(token));
  }

  void delete(Key window) {
    List<Long> first = new ArrayList<>();
    table.forEachUnder(window, (token, member) -> first.add(member));
    first.forEach(member -> table.delete(window.and(member)));
  }
}
