package io.zeph.shared.internal.text;

import io.zeph.shared.InvalidInputException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Reads the small text files that people write: schemas, policies, queries and settings. */
public final class TextFiles {
  public static final int MAX_BYTES = 1 << 20;

  private TextFiles() {}

  /** Reads UTF-8, or UTF-16 behind a byte order mark. Every line of the result ends in LF. */
  public static String read(Path file) {
    return read(file, MAX_BYTES >> 20);
  }

  /** As {@link #read(Path)}, for a file that a program wrote and that may be longer. */
  public static String read(Path file, int maxMebibytes) {
    if (Files.isDirectory(file)) {
      throw new InvalidInputException(file + ": this is a folder, not a file");
    }
    try (InputStream in = Files.newInputStream(file)) {
      return decode(file.toString(), in.readNBytes((maxMebibytes << 20) + 1), maxMebibytes);
    } catch (NoSuchFileException e) {
      throw new InvalidInputException(file + ": no such file");
    } catch (AccessDeniedException e) {
      throw new InvalidInputException(file + ": permission denied");
    } catch (IOException e) {
      throw new InvalidInputException(file + ": cannot read the file: " + e.getMessage());
    }
  }

  /** As {@link #read}, for bytes that came another way. */
  public static String decode(String source, byte[] bytes) {
    return decode(source, bytes, MAX_BYTES >> 20);
  }

  private static String decode(String source, byte[] bytes, int maxMebibytes) {
    if (bytes.length > maxMebibytes << 20) {
      throw new InvalidInputException(
          source + ": the file is larger than " + maxMebibytes + " MiB");
    }
    Charset charset = hasUtf16Mark(bytes) ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8;
    ByteBuffer in = ByteBuffer.wrap(bytes);
    String text;
    try {
      text = charset.newDecoder().decode(in).toString();
    } catch (CharacterCodingException e) {
      throw notText(source, new String(bytes, 0, in.position(), charset));
    }
    if (text.indexOf('\0') >= 0) {
      throw notText(source, text.substring(0, text.indexOf('\0')));
    }
    return text.substring(text.startsWith("\uFEFF") ? 1 : 0).replaceAll("\r\n?", "\n");
  }

  private static boolean hasUtf16Mark(byte[] bytes) {
    char mark = bytes.length < 2 ? 0 : ByteBuffer.wrap(bytes).getChar();
    return mark == 0xFEFF || mark == 0xFFFE;
  }

  private static InvalidInputException notText(String source, String before) {
    long line = (before + " ").lines().count();
    return new InvalidInputException(source, line, "this is not UTF-8 text; save it as UTF-8");
  }
}
