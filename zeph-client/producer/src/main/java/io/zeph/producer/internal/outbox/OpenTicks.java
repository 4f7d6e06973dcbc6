package io.zeph.producer.internal.outbox;

import io.zeph.producer.internal.chain.ChainState;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A log in which each stream's last {@link OpenTick} counts. It is apart from the journal, so that
 * it takes no room from the records of a device that is offline. One thread writes, and others may
 * read.
 */
final class OpenTicks {
  private static final String FILE = "open-ticks";
  private static final long LEAST_WASTE_BYTES = 1 << 20;

  private final StateDirectory directory;
  private final Map<StreamKey, OpenTick> latest = new ConcurrentHashMap<>();

  // Bytes that may be appended before the file is rewritten. 0 after a failed write, which may have
  // left half a frame at its end.
  private long room;

  /** Loads the saved ticks, and drops those whose readings a later record already holds. */
  OpenTicks(StateDirectory directory, Map<StreamKey, ChainState> states) throws IOException {
    this.directory = directory;
    Path file = directory.path().resolve(FILE);
    if (!Files.exists(file)) {
      return;
    }
    try (DataInputStream in =
        new DataInputStream(new BufferedInputStream(new FileInputStream(file.toFile())))) {
      long left = Files.size(file);
      for (byte[] content; (content = Frames.read(in, left)) != null; ) {
        OpenTick tick = OpenTick.FORMAT.decode(content);
        latest.put(tick.key(), tick);
        left -= Frames.HEADER_LENGTH + content.length;
      }
    }
    latest.values().removeIf(tick -> !Objects.equals(tick.follows(), states.get(tick.key())));
    rewrite();
  }

  @Nullable OpenTick of(StreamKey key) {
    return latest.get(key);
  }

  Collection<OpenTick> all() {
    return latest.values();
  }

  /** For a stream that has a new entry in the journal. */
  void forget(StreamKey key) {
    latest.remove(key);
  }

  /** Writes with one sync, unless the file is due to shrink. */
  void save(Collection<OpenTick> ticks) throws IOException {
    ticks.forEach(tick -> latest.put(tick.key(), tick));
    List<byte[]> frames = frames(ticks);
    long left = room - length(frames);
    room = 0;
    if (left < 0) {
      rewrite();
    } else {
      directory.append(FILE, frames);
      room = left;
    }
  }

  /** Deletes the file if nothing in it counts. */
  void tidy() throws IOException {
    if (latest.isEmpty()) {
      room = 0;
      Files.deleteIfExists(directory.path().resolve(FILE));
    }
  }

  private void rewrite() throws IOException {
    List<byte[]> frames = frames(latest.values());
    directory.replace(FILE, frames);
    room = Math.max(LEAST_WASTE_BYTES, length(frames));
  }

  private static List<byte[]> frames(Collection<OpenTick> ticks) {
    return ticks.stream().map(tick -> Frames.wrap(OpenTick.FORMAT.encode(tick))).toList();
  }

  private static long length(List<byte[]> frames) {
    return frames.stream().mapToLong(frame -> frame.length).sum();
  }
}
