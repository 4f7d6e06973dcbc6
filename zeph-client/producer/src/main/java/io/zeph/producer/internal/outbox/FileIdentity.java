package io.zeph.producer.internal.outbox;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * What tells a file from a copy of it. Each field is 0 where the file system does not give it.
 *
 * @param inode it does not suffice, since a restore into an emptied folder can get the same
 * @param bornNanos when the file was created
 * @param changedNanos when its inode last changed, which a change of owner or label does too
 */
record FileIdentity(long inode, long bornNanos, long changedNanos) {
  /** Creates an empty file that is never to be touched again. */
  static FileIdentity create(Path file) throws IOException {
    Files.createFile(file);
    // Java gives the modification time where it knows no creation time. Moving the first lets
    // of() tell whether the second is real.
    FileTime written = Files.getLastModifiedTime(file);
    Files.setLastModifiedTime(file, FileTime.from(written.toInstant().plus(Duration.ofMinutes(1))));
    return of(file);
  }

  static FileIdentity of(Path file) throws IOException {
    BasicFileAttributes basic = Files.readAttributes(file, BasicFileAttributes.class);
    long born =
        basic.creationTime().equals(basic.lastModifiedTime()) ? 0 : nanos(basic.creationTime());
    if (!file.getFileSystem().supportedFileAttributeViews().contains("unix")) {
      return new FileIdentity(0, born, 0);
    }
    return new FileIdentity(
        (Long) Files.getAttribute(file, "unix:ino"),
        born,
        nanos((FileTime) Files.getAttribute(file, "unix:ctime")));
  }

  boolean isSameFileAs(FileIdentity other) {
    boolean bornKnown = bornNanos != 0 && other.bornNanos != 0;
    return inode == other.inode
        && (bornKnown ? bornNanos == other.bornNanos : changedNanos == other.changedNanos);
  }

  private static long nanos(FileTime time) {
    return time.to(TimeUnit.NANOSECONDS);
  }
}
