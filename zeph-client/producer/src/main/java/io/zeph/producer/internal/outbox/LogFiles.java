package io.zeph.producer.internal.outbox;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.NavigableSet;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A log of frames in files, each named for the position of its first byte. One thread writes, and
 * another may read what is durable.
 */
final class LogFiles implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LogFiles.class);
  private static final Pattern NAME = Pattern.compile("journal-(\\d{18})");
  private static final int BUFFER_BYTES = 1 << 16;

  private final StateDirectory directory;
  private final long fileBytes;
  private final NavigableSet<Long> starts = new ConcurrentSkipListSet<>();
  private @Nullable RandomAccessFile last;

  LogFiles(StateDirectory directory, long fileBytes) throws IOException {
    this.directory = directory;
    this.fileBytes = fileBytes;
    try (DirectoryStream<Path> files = Files.newDirectoryStream(directory.path())) {
      for (Path file : files) {
        Matcher name = NAME.matcher(String.valueOf(file.getFileName()));
        if (name.matches()) {
          starts.add(Long.parseLong(name.group(1)));
        }
      }
    }
  }

  /** Shows all frames from a position on, and returns a position beyond every file. */
  long recover(long from, Consumer<byte[]> reader) throws IOException {
    long end = from;
    for (long start : starts) {
      // A process that died may have left bytes that only the page cache holds.
      try (RandomAccessFile file = new RandomAccessFile(file(start).toFile(), "rw")) {
        long first = Math.min(file.length(), Math.max(0, from - start));
        long intact = scan(start, first, file.length(), Long.MAX_VALUE, reader);
        if (intact < file.length()) {
          file.setLength(intact);
        }
        file.getChannel().force(true);
        end = Math.max(end, start + intact);
      }
    }
    return end;
  }

  /** Writes frames durably. After a failure, the same frames may be written there again. */
  void append(long position, List<byte[]> frames) throws IOException {
    if (last == null || position - starts.last() >= fileBytes) {
      close();
      Files.write(file(position), new byte[0]);
      directory.syncNames();
      starts.add(position);
      last = new RandomAccessFile(file(position).toFile(), "rw");
    }
    last.seek(position - starts.last());
    ByteArrayOutputStream chunk = new ByteArrayOutputStream();
    for (byte[] frame : frames) {
      chunk.writeBytes(frame);
      if (chunk.size() >= BUFFER_BYTES) {
        last.write(chunk.toByteArray());
        chunk.reset();
      }
    }
    last.write(chunk.toByteArray());
    last.getChannel().force(true);
  }

  /** Shows about {@code maxBytes} of the frames in a range, and returns where to go on. */
  long read(long from, long until, long maxBytes, Consumer<byte[]> reader) throws IOException {
    Long start = starts.floor(from);
    Long next = starts.higher(from);
    long fileEnd = next == null ? until : Math.min(until, next);
    if (start == null) {
      return fileEnd;
    }
    long length = Math.min(fileEnd - start, Files.size(file(start)));
    long reached = start + scan(start, from - start, length, maxBytes, reader);
    return reached > from ? reached : fileEnd;
  }

  boolean hasFileBefore(long position) {
    Long start = starts.floor(position);
    return start != null && starts.lower(start) != null;
  }

  void deleteBefore(long position) throws IOException {
    while (hasFileBefore(position)) {
      Files.deleteIfExists(file(starts.first()));
      starts.pollFirst();
    }
  }

  @Override
  public void close() throws IOException {
    RandomAccessFile open = last;
    last = null;
    if (open != null) {
      open.close();
    }
  }

  /** Returns the offset behind the last intact frame that it read. */
  private long scan(long start, long from, long until, long maxBytes, Consumer<byte[]> reader)
      throws IOException {
    long at = from;
    if (at >= until) {
      return at;
    }
    try (InputStream file = new FileInputStream(file(start).toFile())) {
      file.skipNBytes(from);
      DataInputStream in = new DataInputStream(new BufferedInputStream(file, BUFFER_BYTES));
      while (at < until && at - from < maxBytes) {
        byte[] content = Frames.read(in, until - at);
        if (content == null) {
          LOG.warn("Dropping the last {} bytes of {}: torn or damaged", until - at, file(start));
          break;
        }
        reader.accept(content);
        at += Frames.HEADER_LENGTH + content.length;
      }
    }
    return at;
  }

  private Path file(long start) {
    return directory.path().resolve(String.format(Locale.ROOT, "journal-%018d", start));
  }
}
