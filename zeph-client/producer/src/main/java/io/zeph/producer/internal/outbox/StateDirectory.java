package io.zeph.producer.internal.outbox;

import io.zeph.shared.ZephException;
import io.zeph.shared.internal.files.PrivateFolders;
import io.zeph.shared.internal.wire.MalformedException;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The folder of one running producer or group: its lock and its checkpoint. */
final class StateDirectory implements AutoCloseable {
  // On POSIX, closing a second channel to the lock file would release this process's lock.
  private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

  private final Path path;
  private final boolean posix;
  private final FileChannel lock;

  private StateDirectory(Path path, boolean posix, FileChannel lock) {
    this.path = path;
    this.posix = posix;
    this.lock = lock;
  }

  static StateDirectory lock(Path directory) throws IOException {
    boolean posix = directory.getFileSystem().supportedFileAttributeViews().contains("posix");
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
      return new StateDirectory(path, posix, lock);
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
    Path file = path.resolve("checkpoint");
    if (!Files.exists(file)) {
      return new Checkpoint(0, List.of());
    }
    byte[] bytes = Files.readAllBytes(file);
    byte[] content =
        Frames.read(new DataInputStream(new ByteArrayInputStream(bytes)), bytes.length);
    if (content == null) {
      throw new MalformedException(
          "its checkpoint is damaged; delete that file to go on, if need be with new chains");
    }
    return Checkpoint.FORMAT.decode(content);
  }

  void write(Checkpoint checkpoint) throws IOException {
    Path draft = path.resolve("checkpoint.new");
    try (FileOutputStream out = new FileOutputStream(draft.toFile())) {
      out.write(Frames.wrap(Checkpoint.FORMAT.encode(checkpoint)));
      out.getFD().sync();
    }
    Files.move(draft, path.resolve("checkpoint"), StandardCopyOption.ATOMIC_MOVE);
    syncNames();
  }

  /** Makes new and renamed files durable. Windows cannot open a folder for that. */
  void syncNames() throws IOException {
    if (posix) {
      try (FileChannel folder = FileChannel.open(path, StandardOpenOption.READ)) {
        folder.force(true);
      }
    }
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
