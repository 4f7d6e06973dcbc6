package io.zeph.shared.internal.files;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.CopyOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.function.BooleanSupplier;

/**
 * The next content of a file, written beside it and then renamed. Even after a power cut, the file
 * has all of its old content or all of its new. Closing deletes a draft that was not committed.
 */
public final class DraftFile implements AutoCloseable {
  private final Path path;
  private final Path target;

  private DraftFile(Path path, Path target) {
    this.path = path;
    this.target = target;
  }

  /** An empty file with a name of its own, which only its owner can read. */
  public static DraftFile beside(Path target) throws IOException {
    Path folder = PrivateFiles.folderOf(target);
    return new DraftFile(
        Files.createTempFile(folder, ".zeph", ".tmp", PrivateFiles.ownerOnly(folder)), target);
  }

  /**
   * For a folder that this process has locked. The draft always has the same name, so crashes do
   * not pile drafts up. The caller creates or truncates it.
   */
  public static DraftFile inLockedFolder(Path target) {
    return new DraftFile(target.resolveSibling(target.getFileName() + ".new"), target);
  }

  /** Makes a folder's new and renamed entries durable. Windows cannot open a folder for that. */
  public static void syncFolder(Path folder) throws IOException {
    if (PrivateFiles.isPosix(folder)) {
      sync(folder, StandardOpenOption.READ);
    }
  }

  /** Where to write. */
  public Path path() {
    return path;
  }

  /** Replaces the target, durably. */
  public void commit() throws IOException {
    commitIf(() -> true, StandardCopyOption.ATOMIC_MOVE);
  }

  /**
   * Syncs the draft, and moves it only if it is still wanted after that slow step.
   *
   * @param options those of {@link Files#move}; without any, a target that exists is an error
   */
  public void commitIf(BooleanSupplier stillWanted, CopyOption... options) throws IOException {
    sync(path, StandardOpenOption.WRITE);
    if (stillWanted.getAsBoolean()) {
      Files.move(path, target, options);
      syncFolder(PrivateFiles.folderOf(target));
    }
  }

  @Override
  public void close() throws IOException {
    Files.deleteIfExists(path);
  }

  private static void sync(Path path, StandardOpenOption mode) throws IOException {
    try (FileChannel channel = FileChannel.open(path, mode)) {
      // On macOS only this empties the drive's cache, and FileDescriptor.sync does not.
      channel.force(true);
    }
  }
}
