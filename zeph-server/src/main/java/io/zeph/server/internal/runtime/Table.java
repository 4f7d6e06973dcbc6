package io.zeph.server.internal.runtime;

import io.zeph.shared.internal.wire.Format;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The values of one format in a store, under keys that start with one letter. */
public final class Table<T> {
  private final Store store;
  private final byte prefix;
  private final Format<T> format;

  public Table(Store store, String name, char letter, Class<T> type) {
    this.store = store;
    this.prefix = (byte) letter;
    this.format = Format.of(name, letter, 1, type);
  }

  public Optional<T> get(Key key) {
    return Optional.ofNullable(store.get(key.behind(prefix))).map(format::decode);
  }

  public void put(Key key, T value) {
    store.put(key.behind(prefix), format.encode(value));
  }

  public void delete(Key key) {
    store.delete(key.behind(prefix));
  }

  /** Every value, in key order. */
  public List<T> all() {
    List<T> values = new ArrayList<>();
    forEach(values::add);
    return values;
  }

  /** Visits every value in key order. The visitor must not write to the store. */
  public void forEach(Consumer<T> visitor) {
    store.scan(
        new byte[] {prefix},
        new byte[] {(byte) (prefix + 1)},
        (key, value) -> {
          visitor.accept(format.decode(value));
          return true;
        });
  }
}
