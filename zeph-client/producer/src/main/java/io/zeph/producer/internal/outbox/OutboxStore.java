package io.zeph.producer.internal.outbox;

import io.zeph.producer.internal.chain.ChainState;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.wire.MalformedException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The durable side of an outbox: entries in order, and each stream's latest state and open tick.
 * One thread writes, and others may read.
 */
final class OutboxStore implements AutoCloseable {
  /** Entries, and the position behind the last of them. */
  record Batch(List<OutboxEntry> entries, long end) {}

  private final StateDirectory directory;
  private final LogFiles files;
  private final Map<StreamKey, ChainState> states = new ConcurrentHashMap<>();
  private final OpenTicks openTicks;
  private final CopyCheck copyCheck;
  private long checkpointed;
  private long end;

  private OutboxStore(StateDirectory directory, long fileBytes) throws IOException {
    this.directory = directory;
    Checkpoint checkpoint = directory.readCheckpoint();
    checkpoint.streams().forEach(saved -> states.put(saved.key(), saved.state()));
    this.files = new LogFiles(directory, fileBytes);
    this.end =
        files.recover(
            checkpoint.delivered(),
            bytes -> {
              OutboxEntry entry = OutboxEntry.FORMAT.decode(bytes);
              states.merge(entry.key(), entry.state(), (earlier, next) -> next.onTopOf(earlier));
            });
    this.openTicks = new OpenTicks(directory, states);
    this.copyCheck =
        new CopyCheck(
            directory,
            Stream.concat(states.values().stream(), openTicks.all().stream().map(OpenTick::state)));
    checkpoint(checkpoint.delivered());
  }

  static OutboxStore open(Path path, long fileBytes) {
    try {
      StateDirectory directory = StateDirectory.lock(path);
      try {
        return new OutboxStore(directory, fileBytes);
      } catch (IOException | RuntimeException e) {
        directory.close();
        throw e;
      }
    } catch (MalformedException e) {
      throw new ZephException("cannot use the state directory " + path + ": " + e.getMessage(), e);
    } catch (IOException e) {
      throw new ZephException("cannot use the state directory " + path + ": " + e, e);
    }
  }

  Path path() {
    return directory.path();
  }

  long end() {
    return end;
  }

  long checkpointed() {
    return checkpointed;
  }

  @Nullable ChainState state(StreamKey key) {
    return states.get(key);
  }

  OpenTicks openTicks() {
    return openTicks;
  }

  boolean wasCopied(long keyId) {
    return copyCheck.wasCopied(keyId);
  }

  /**
   * Writes frames with one sync.
   *
   * @param latest the states that they lead to
   * @param reports whether a two-server report or a sensor's batch is among them
   */
  void append(List<byte[]> frames, Map<StreamKey, ChainState> latest, boolean reports)
      throws IOException {
    files.append(end, frames);
    if (reports) {
      copyCheck.renew();
    }
    latest.keySet().forEach(openTicks::forget);
    frames.forEach(frame -> end += frame.length);
    states.putAll(latest);
  }

  Batch read(long from, long until, long maxBytes) throws IOException {
    List<OutboxEntry> entries = new ArrayList<>();
    long reached =
        files.read(from, until, maxBytes, bytes -> entries.add(OutboxEntry.FORMAT.decode(bytes)));
    return new Batch(entries, reached);
  }

  boolean canFreeSpace(long delivered) {
    return files.hasFileBefore(delivered);
  }

  /** Saves the states, and then deletes the files that hold only delivered records. */
  void checkpoint(long delivered) throws IOException {
    List<Checkpoint.Saved> saved = new ArrayList<>();
    states.forEach((key, state) -> saved.add(new Checkpoint.Saved(key, state)));
    directory.write(new Checkpoint(delivered, saved));
    checkpointed = delivered;
    files.deleteBefore(delivered);
  }

  @Override
  public void close() throws IOException {
    try (directory;
        files) {
      openTicks.tidy();
    }
  }
}
