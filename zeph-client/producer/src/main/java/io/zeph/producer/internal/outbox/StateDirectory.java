package io.zeph.producer.internal.outbox;

import io.zeph.shared.ZephException;
import io.zeph.shared.internal.files.DraftFile;
import io.zeph.shared.internal.files.PrivateFolders;
import io.zeph.shared.internal.wire.MalformedException;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The folder of one running producer or group: its lock, and durable writes of its files. */
final class StateDirectory implements AutoCloseable {
  // On POSIX, closing a second channel to the lock file would release this process's lock.
  private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

  private final Path path;
  private final FileChannel lock;

  private StateDirectory(Path path, FileChannel lock) {
    this.path = path;
    this.lock = lock;
  }

  static StateDirectory lock(Path directory) throws IOException {
    PrivateFolders.create(directory);
    Path path = directory.toRealPath();
    if (!HELD.add(path)) {
      throw inUse(directory);
    }
    FileChannel lock = null;
    try {
      lock =
          FileChannel.open(
              path.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      if (lock.tryLock() == null) {
        throw inUse(directory);
      }
      return new StateDirectory(path, lock);
    } catch (IOException | RuntimeException e) {
      if (lock != null) {
        lock.close();
      }
      HELD.remove(path);
      throw e;
    }
  }

  Path path() {
    return path;
  }

  Checkpoint readCheckpoint() throws IOException {
    byte[] content = read("checkpoint", "delete that file to go on, if need be with new chains");
    return content == null ? new Checkpoint(0, List.of()) : Checkpoint.FORMAT.decode(content);
  }

  void write(Checkpoint checkpoint) throws IOException {
    replace("checkpoint", List.of(Frames.wrap(Checkpoint.FORMAT.encode(checkpoint))));
  }

  /** The content of a file of one frame, or null if there is no such file. */
  byte @Nullable [] read(String name, String ifDamaged) throws IOException {
    Path file = path.resolve(name);
    if (!Files.exists(file)) {
      return null;
    }
    byte[] bytes = Files.readAllBytes(file);
    byte[] content =
        Frames.read(new DataInputStream(new ByteArrayInputStream(bytes)), bytes.length);
    if (content == null) {
      throw new MalformedException("its " + name + " is damaged; " + ifDamaged);
    }
    return content;
  }

  /** Replaces a file durably and atomically. */
  void replace(String name, Collection<byte[]> frames) throws IOException {
    try (DraftFile draft = DraftFile.inLockedFolder(path.resolve(name))) {
      try (OutputStream out = new FileOutputStream(draft.path().toFile())) {
        write(frames, out);
      }
      draft.commit();
    }
  }

  /** Appends durably to a file that {@link #replace} has made. */
  void append(String name, Collection<byte[]> frames) throws IOException {
    try (FileOutputStream out = new FileOutputStream(path.resolve(name).toFile(), true)) {
      write(frames, out);
      out.getChannel().force(true);
    }
  }

  /** Makes new and renamed files durable. */
  void syncNames() throws IOException {
    DraftFile.syncFolder(path);
  }

  private static void write(Collection<byte[]> frames, OutputStream out) throws IOException {
    OutputStream buffered = new BufferedOutputStream(out);
    for (byte[] frame : frames) {
      buffered.write(frame);
    }
    buffered.flush();
  }

  @Override
  public void close() throws IOException {
    try {
      lock.close();
    } finally {
      HELD.remove(path);
    }
  }

  private static ZephException inUse(Path directory) {
    return new ZephException("the state directory " + directory + " is in use by another producer");
  }
}
