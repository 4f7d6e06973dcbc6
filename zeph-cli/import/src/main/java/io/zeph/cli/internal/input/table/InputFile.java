package io.zeph.cli.internal.input.table;

import io.zeph.shared.InvalidInputException;
import java.io.EOFException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Text that a user supplied.
 *
 * @param name what the user called it
 * @param path null for standard input
 * @param encoding of text without a byte-order mark
 */
public record InputFile(String name, @Nullable Path path, Charset encoding) {
  private static final String GZIP = ".gz";
  private static final ByteOrderMark[] MARKS = {
    ByteOrderMark.UTF_8,
    ByteOrderMark.UTF_16LE,
    ByteOrderMark.UTF_16BE,
    ByteOrderMark.UTF_32LE,
    ByteOrderMark.UTF_32BE
  };

  /** A file or a named pipe, or standard input for null. */
  public static InputFile of(@Nullable Path path, Charset encoding) {
    if (path != null && Files.isDirectory(path)) {
      throw new InvalidInputException(path + ": this is a folder, not a file");
    }
    if (path != null && !Files.exists(path)) {
      throw new InvalidInputException(path + ": no such file");
    }
    return new InputFile(path == null ? "stdin" : path.toString(), path, encoding);
  }

  /** Whether it can be read only once. */
  public boolean isPipe() {
    return path == null || !Files.isRegularFile(path);
  }

  /** This file, or a pipe's copy in {@code scratch}, which can be read more than once. */
  public InputFile stored(Path scratch) {
    if (!isPipe()) {
      return this;
    }
    try (InputStream in = bytes()) {
      Path copy = Files.createTempFile(scratch, "piped-", "");
      try (OutputStream out = Files.newOutputStream(copy)) {
        in.transferTo(out);
      }
      return new InputFile(name, copy, encoding);
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  /** The name without its folder and its endings: {@code meter} for {@code in/meter.csv.gz}. */
  public String stem() {
    String own = String.valueOf(Path.of(name).getFileName());
    return own.replaceFirst("(?i)(?<=.)(\\.[a-z]+)?(\\.gz)?$", "");
  }

  /** Bytes that the encoding lacks become U+FFFD, so that their line can be named. */
  Reader open() throws IOException {
    InputStream bytes = bytes();
    try {
      BOMInputStream in =
          BOMInputStream.builder()
              .setInputStream(isPacked() ? new GZIPInputStream(bytes) : bytes)
              .setByteOrderMarks(MARKS)
              .get();
      return new InputStreamReader(
          in, in.hasBOM() ? Charset.forName(in.getBOMCharsetName()) : encoding);
    } catch (IOException e) {
      bytes.close();
      throw e;
    }
  }

  /** What to say of text that {@link CellText#isGarbled}. */
  String wrongEncoding() {
    return "this is not "
        + encoding.name()
        + " text; name its encoding, as in --encoding windows-1252 or --encoding UTF-16LE";
  }

  InvalidInputException unreadable(IOException cause) {
    String reason;
    if (cause instanceof AccessDeniedException) {
      reason = "permission denied";
    } else if (cause instanceof ZipException || cause instanceof EOFException) {
      reason = "the name ends in " + GZIP + ", but this is not a whole gzip file";
    } else {
      reason = "cannot read the file: " + cause.getMessage();
    }
    return new InvalidInputException(name + ": " + reason);
  }

  private boolean isPacked() {
    return name.toLowerCase(Locale.ROOT).endsWith(GZIP);
  }

  private InputStream bytes() throws IOException {
    if (path == null) {
      return System.in;
    }
    // A channel's stream cannot tell how much a pipe holds.
    return isPipe() ? new FileInputStream(path.toFile()) : Files.newInputStream(path);
  }
}
