package io.zeph.server.internal.runtime;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.roster.RosterPages;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;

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

  /** This table as the store of a roster's pages, each of which is one value. */
  public <O> RosterPages.Storage<O> asPages(
      Function<List<O>, T> toPage, Function<T, List<O>> fromPage) {
    return new RosterPages.Storage<>() {
      @Override
      public byte[] encode(List<O> occupants) {
        return format.encode(toPage.apply(occupants));
      }

      @Override
      public List<O> read(Bytes id) {
        return fromPage.apply(get(Key.of(id)).orElseThrow());
      }

      @Override
      public void write(Bytes id, byte[] encoded) {
        store.put(Key.of(id).behind(prefix), encoded);
      }

      @Override
      public void delete(Bytes id) {
        Table.this.delete(Key.of(id));
      }
    };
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

  /** The first few values from {@code first} to {@code last}. */
  public List<T> first(int most, Key first, Key last) {
    List<T> values = new ArrayList<>();
    scan(first, last, value -> values.add(value) && values.size() < most);
    return values;
  }

  /** Visits the values under a key and one more number, with those numbers. */
  public void forEachUnder(Key key, ObjLongConsumer<T> visitor) {
    store.scan(
        key.and(0).behind(prefix),
        key.and(Long.MAX_VALUE).behind(prefix),
        (found, value) -> {
          visitor.accept(
              format.decode(value), ByteBuffer.wrap(found).getLong(found.length - Long.BYTES));
          return true;
        });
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
