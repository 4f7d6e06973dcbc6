package io.zeph.benchmarks.history;

import io.zeph.server.internal.kafka.StoreMemory;
import io.zeph.server.internal.runtime.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CompactionStyle;
import org.rocksdb.CompressionType;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WriteOptions;

/** RocksDB in a temporary folder, set up as the transformer's is, but without a changelog. */
final class RocksStore implements Store, AutoCloseable {
  private interface Change {
    void run() throws RocksDBException;
  }

  static {
    RocksDB.loadLibrary();
  }

  private final BloomFilter filter = new BloomFilter();
  private final Options options =
      new Options()
          .setCreateIfMissing(true)
          .setWriteBufferSize(16 << 20)
          .setMaxWriteBufferNumber(3)
          .setCompressionType(CompressionType.NO_COMPRESSION)
          .setCompactionStyle(CompactionStyle.UNIVERSAL)
          .setTableFormatConfig(new BlockBasedTableConfig().setFilterPolicy(filter));
  private final WriteOptions writes = new WriteOptions().setDisableWAL(true);
  private final Path folder;
  private final RocksDB db;

  RocksStore(String name) throws IOException {
    new StoreMemory().setConfig(name, options, Map.of());
    folder = Files.createTempDirectory("zeph-history-benchmark");
    try {
      db = RocksDB.open(options, folder.toString());
    } catch (RocksDBException e) {
      throw new IOException(e);
    }
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    try {
      return db.get(key);
    } catch (RocksDBException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void put(byte[] key, byte[] value) {
    change(() -> db.put(writes, key, value));
  }

  @Override
  public void delete(byte[] key) {
    change(() -> db.delete(writes, key));
  }

  @Override
  public void scan(byte[] first, byte[] last, Visitor visitor) {
    try (RocksIterator entries = db.newIterator()) {
      for (entries.seek(first); entries.isValid(); entries.next()) {
        byte[] key = entries.key();
        if (Arrays.compareUnsigned(key, last) > 0 || !visitor.visit(key, entries.value())) {
          return;
        }
      }
    }
  }

  /** Gives every store the same shape, whenever its own compactions happened to run. */
  void compact() {
    change(db::compactRange);
  }

  @Override
  public void close() throws IOException {
    db.close();
    List.of(writes, options, filter).forEach(each -> each.close());
    Utils.delete(folder.toFile());
  }

  private static void change(Change change) {
    try {
      change.run();
    } catch (RocksDBException e) {
      throw new IllegalStateException(e);
    }
  }
}
