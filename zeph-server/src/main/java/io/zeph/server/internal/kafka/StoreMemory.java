package io.zeph.server.internal.kafka;

import io.zeph.shared.InvalidInputException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.Cache;
import org.rocksdb.IndexType;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.WriteBufferManager;

/**
 * One budget of native memory for all RocksDB stores of a process. By default each store takes 98
 * MiB, and there are three for each partition.
 */
public final class StoreMemory implements RocksDBConfigSetter {
  /** The Kafka Streams property with the budget. Up to half of it buffers writes. */
  public static final String BYTES_CONFIG = "zeph.store.memory.bytes";

  static final long DEFAULT_BYTES = 256L << 20;
  private static final long LEAST_BYTES = 8L << 20;

  /** Even an idle store holds a block of this size, which counts against the budget. */
  private static final long ARENA_BLOCK_BYTES = 64 << 10;

  private static final long LEAST_BLOB_BYTES = 1024;

  private record Budget(Cache cache, WriteBufferManager writeBuffers) {}

  /** Never closed, since stores come and go with their tasks. */
  private static final Map<Long, Budget> BUDGETS = new ConcurrentHashMap<>();

  /** Reads the budget from the properties, or says what is wrong with it. */
  static long bytes(Map<String, Object> properties) {
    String given = String.valueOf(properties.getOrDefault(BYTES_CONFIG, DEFAULT_BYTES));
    if (!given.matches("\\d{1,18}") || Long.parseLong(given) < LEAST_BYTES) {
      throw new InvalidInputException(
          BYTES_CONFIG + " must be a number of bytes, at least " + LEAST_BYTES);
    }
    return Long.parseLong(given);
  }

  @Override
  public void setConfig(String store, Options options, Map<String, Object> properties) {
    Budget budget = BUDGETS.computeIfAbsent(bytes(properties), StoreMemory::allocate);
    BlockBasedTableConfig tables = (BlockBasedTableConfig) options.tableFormatConfig();
    tables.setBlockCache(budget.cache());
    // Indexes and filters grow with the data. In partitions, a lookup loads only what it needs.
    tables.setCacheIndexAndFilterBlocks(true);
    tables.setIndexType(IndexType.kTwoLevelIndexSearch);
    tables.setPartitionFilters(true);
    options.setTableFormatConfig(tables);
    options.setWriteBufferManager(budget.writeBuffers());
    options.setArenaBlockSize(ARENA_BLOCK_BYTES);
    if (store.equals(Wiring.RECORDS)) {
      // Ciphertexts never change, so compactions should not copy them again and again.
      options.setEnableBlobFiles(true);
      options.setMinBlobSize(LEAST_BLOB_BYTES);
      options.setEnableBlobGarbageCollection(true);
    }
  }

  @Override
  public void close(String store, Options options) {}

  private static Budget allocate(long bytes) {
    Cache cache = new LRUCache(bytes);
    return new Budget(cache, new WriteBufferManager(bytes / 2, cache));
  }
}
