package io.zeph.server.internal.kafka;

import io.zeph.server.internal.runtime.Stamp;
import io.zeph.shared.ZephException;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.internals.RocksDBStore;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A RocksDB store that discards its files if they are too old to catch up. Kafka Streams goes on
 * from the offset of the last flush, however long ago, and so would keep every key whose tombstone
 * has been compacted away since. It has no public hook that runs before a restore.
 */
final class StampedStore extends RocksDBStore {
  private static final Logger LOG = LoggerFactory.getLogger(StampedStore.class);
  private static final String SCOPE = "rocksdb";

  record Supplier(String name, Startup startup) implements KeyValueBytesStoreSupplier {
    @Override
    public KeyValueStore<Bytes, byte[]> get() {
      return new StampedStore(name, startup);
    }

    @Override
    public String metricsScope() {
      return SCOPE;
    }
  }

  private final Startup startup;

  private StampedStore(String name, Startup startup) {
    super(name, SCOPE);
    this.startup = startup;
  }

  @Override
  public void init(StateStoreContext context, StateStore root) {
    Duration tombstoneLife = startup.admitTask(context.appConfigs());
    File files = new File(new File(context.stateDir(), SCOPE), name());
    if (files.exists() && !isRecent(files, tombstoneLife)) {
      LOG.info("Rebuilding {} from Kafka, since it may have missed a deletion", files);
      try {
        Utils.delete(files);
      } catch (IOException e) {
        throw new ZephException("cannot delete the outdated store " + files + ": " + e, e);
      }
    }
    super.init(context, root);
  }

  private static boolean isRecent(File files, Duration tombstoneLife) {
    RocksDB.loadLibrary();
    try (Options options = new Options();
        RocksDB store = RocksDB.openReadOnly(options, files.getPath())) {
      byte[] stamp = store.get(Stamp.key());
      return stamp != null
          && !Stamp.isTooOld(
              Stamp.FORMAT.decode(stamp).millis(), System.currentTimeMillis(), tombstoneLife);
    } catch (RocksDBException e) {
      LOG.warn("Cannot read {}: {}", files, e.getMessage());
      return false;
    }
  }

  /** Only interactive queries need a position, and the changelog asks for a copy at each write. */
  @Override
  public Position getPosition() {
    return Position.emptyPosition();
  }
}
