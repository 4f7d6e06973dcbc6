package io.zeph.server.internal.runtime;

import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The values of one format in a store, under keys that start with one letter. */
public final class Table<T> {
  /** Sees values in key order, and returns false to stop. It must not write to the store. */
  public interface Visitor<V> {
    boolean visit(V value);
  }

  private final Store store;
  private final byte prefix;
  private final Format<T> format;

  public Table(Store store, FormatId id, Class<T> type) {
    this.store = store;
    this.prefix = id.letter();
    this.format = Format.of(id, type);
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
    scan(
        new byte[] {prefix},
        end(),
        value -> {
          visitor.accept(value);
          return true;
        });
  }

  /** Visits the keys from {@code first} to {@code last}, and says whether it saw them all. */
  public boolean scan(Key first, Key last, Visitor<T> visitor) {
    return scan(first.behind(prefix), last.behind(prefix), visitor);
  }

  public boolean scanFrom(Key first, Visitor<T> visitor) {
    return scan(first.behind(prefix), end(), visitor);
  }

  private boolean scan(byte[] first, byte[] last, Visitor<T> visitor) {
    boolean[] going = {true};
    store.scan(first, last, (key, value) -> going[0] = visitor.visit(format.decode(value)));
    return going[0];
  }

  private byte[] end() {
    return new byte[] {(byte) (prefix + 1)};
  }
}
