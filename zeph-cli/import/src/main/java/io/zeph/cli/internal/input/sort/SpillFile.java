package io.zeph.cli.internal.input.sort;

import io.zeph.shared.ZephException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;

/** Rows of one width on disk, in a file that only its owner can read. */
public record SpillFile(Path path, int width, long rows) {
  private static final int BUFFER_BYTES = 32 << 10;

  static SpillFile write(Path folder, int width, Iterator<long[]> rows) {
    try {
      // A temporary file is private from its creation.
      Path path = Files.createTempFile(folder, "rows-", ".bin");
      ByteBuffer bytes = ByteBuffer.allocate(width * Long.BYTES);
      long count = 0;
      try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(path), BUFFER_BYTES)) {
        for (; rows.hasNext(); count++) {
          bytes.asLongBuffer().put(rows.next());
          out.write(bytes.array());
        }
      }
      return new SpillFile(path, width, count);
    } catch (IOException e) {
      throw failure(folder, e);
    }
  }

  public Cursor open(long firstRow) {
    try {
      return new Cursor(this, firstRow);
    } catch (IOException e) {
      throw failure(path, e);
    }
  }

  public void delete() {
    try {
      Files.deleteIfExists(path);
    } catch (IOException e) {
      throw failure(path, e);
    }
  }

  private static ZephException failure(Path place, IOException cause) {
    return new ZephException(
        "cannot sort in " + place + ": " + cause.getMessage() + "; TMPDIR chooses another folder",
        cause);
  }

  public static final class Cursor implements Iterator<long[]>, AutoCloseable {
    private final SpillFile file;
    private final DataInputStream in;
    private final byte[] bytes;
    private long read;

    private Cursor(SpillFile file, long firstRow) throws IOException {
      this.file = file;
      this.in =
          new DataInputStream(
              new BufferedInputStream(Files.newInputStream(file.path), BUFFER_BYTES));
      this.bytes = new byte[file.width * Long.BYTES];
      this.read = firstRow;
      in.skipNBytes(firstRow * bytes.length);
    }

    @Override
    public boolean hasNext() {
      return read < file.rows;
    }

    @Override
    public long[] next() {
      try {
        in.readFully(bytes);
      } catch (IOException e) {
        throw failure(file.path, e);
      }
      read++;
      long[] row = new long[file.width];
      ByteBuffer.wrap(bytes).asLongBuffer().get(row);
      return row;
    }

    @Override
    public void close() {
      try {
        in.close();
      } catch (IOException e) {
        throw failure(file.path, e);
      }
    }
  }
}
