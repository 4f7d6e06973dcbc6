package io.zeph.cli.internal.input;

import io.zeph.shared.InvalidInputException;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HexFormat;

/**
 * A text file that can be read more than once.
 *
 * @param name what the user called it
 */
record InputFile(String name, Path path) {
  /** A pipe is copied to {@code scratch}. */
  static InputFile of(Path path, Path scratch) {
    InputFile file = new InputFile(path.toString(), path);
    if (Files.isDirectory(path)) {
      throw new InvalidInputException(path + ": this is a folder, not a file");
    }
    if (Files.isRegularFile(path)) {
      return file;
    }
    try (InputStream in = Files.newInputStream(path)) {
      Path copy = Files.createTempFile(scratch, "piped-", ".csv");
      try (OutputStream out = Files.newOutputStream(copy)) {
        in.transferTo(out);
      }
      return new InputFile(file.name, copy);
    } catch (IOException e) {
      throw file.unreadable(e);
    }
  }

  /** Reads UTF-8, or UTF-16 behind a byte-order mark. Other bytes become U+FFFD. */
  BufferedReader open() throws IOException {
    InputStream in = new BufferedInputStream(Files.newInputStream(path));
    in.mark(3);
    String start = HexFormat.of().formatHex(in.readNBytes(3));
    if (!start.equals("efbbbf")) {
      in.reset();
    }
    boolean wide = start.startsWith("feff") || start.startsWith("fffe");
    return new BufferedReader(
        new InputStreamReader(in, wide ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8));
  }

  InvalidInputException unreadable(IOException cause) {
    if (cause instanceof NoSuchFileException) {
      return new InvalidInputException(name + ": no such file");
    }
    return new InvalidInputException(
        name
            + (cause instanceof AccessDeniedException
                ? ": permission denied"
                : ": cannot read the file: " + cause.getMessage()));
  }
}
