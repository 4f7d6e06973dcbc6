package io.zeph.shared.internal.files;

import io.zeph.shared.ZephException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/** Folders for keys, readings and state, which no other user of the machine may enter. */
public final class PrivateFolders {
  private static final Set<PosixFilePermission> OWNER =
      PosixFilePermissions.fromString("rwx------");
  private static final int STICKY = 0x200;

  private PrivateFolders() {}

  /**
   * Makes a folder that is Zeph's alone, or closes one that exists. Some cannot be closed: a
   * container's volume belongs to root, and a folder such as /tmp to everybody. There it takes the
   * modes of the files to keep others out.
   */
  public static void create(Path folder) {
    try {
      if (!PrivateFiles.isPosix(folder)) {
        Files.createDirectories(folder);
      } else if (!Files.isDirectory(folder)) {
        Files.createDirectories(PrivateFiles.folderOf(folder));
        Files.createDirectories(folder, PosixFilePermissions.asFileAttribute(OWNER));
      } else if (!OWNER.containsAll(Files.getPosixFilePermissions(folder)) && !isShared(folder)) {
        close(folder);
      }
    } catch (IOException e) {
      throw new ZephException("cannot create the directory " + folder + ": " + e, e);
    }
  }

  private static boolean isShared(Path folder) throws IOException {
    return folder.getFileSystem().supportedFileAttributeViews().contains("unix")
        && ((Integer) Files.getAttribute(folder, "unix:mode") & STICKY) != 0;
  }

  private static void close(Path folder) throws IOException {
    try {
      Files.setPosixFilePermissions(folder, OWNER);
    } catch (FileSystemException e) {
      // Only its owner may change it.
    }
  }
}
