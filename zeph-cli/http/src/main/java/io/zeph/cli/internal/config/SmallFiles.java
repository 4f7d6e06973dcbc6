package io.zeph.cli.internal.config;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.files.DraftFile;
import io.zeph.shared.internal.files.PrivateFiles;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.function.Function;
import java.util.function.Supplier;

/** Reads and writes keys, certificates and settings. A write is atomic and durable. */
public final class SmallFiles {
  private static final int MAX_BYTES = 32 << 20;

  /** Release 0.1.0 could write a token file that passes the limit by one token. */
  private static final int MAX_READ_BYTES = MAX_BYTES + 4096;

  /** Who may read a new file. */
  public enum Readers {
    OWNER,
    EVERYONE
  }

  private SmallFiles() {}

  public static String read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      return read(in, file.toString());
    } catch (IOException e) {
      throw new InvalidInputException(file + ": " + describe(e));
    }
  }

  public static String read(InputStream in, String source) throws IOException {
    byte[] bytes = in.readNBytes(MAX_READ_BYTES + 1);
    if (bytes.length > MAX_READ_BYTES) {
      throw new InvalidInputException(source + ": the file is larger than 32 MiB");
    }
    return StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
  }

  /** Reads a file with a parser that refuses by {@link IllegalArgumentException}. */
  public static <T> T parse(Path file, Function<String, T> parser) {
    try {
      return parser.apply(read(file));
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException(file + ": " + e.getMessage());
    }
  }

  /** Fails before work whose result could not be stored without destroying another's. */
  public static void requireAbsent(Path file) {
    if (Files.exists(file)) {
      throw new InvalidInputException(file + ": it exists already, and is left as it is");
    }
  }

  public static void create(Path file, String text, Readers readers) {
    requireAbsent(file);
    replace(file, text, readers);
  }

  /** Refuses a text that {@link #read} would not take back. */
  public static void replace(Path file, String text, Readers readers) {
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    if (bytes.length > MAX_BYTES) {
      throw new InvalidInputException(
          file + ": the file would grow past 32 MiB, the most that Zeph reads, so it is unchanged");
    }
    replace(file, new ByteArrayInputStream(bytes), readers);
  }

  public static void replace(Path file, InputStream content, Readers readers) {
    try (DraftFile draft = DraftFile.beside(withFolder(file))) {
      try (OutputStream out = Files.newOutputStream(draft.path())) {
        content.transferTo(out);
      }
      PosixFileAttributeView posix =
          Files.getFileAttributeView(draft.path(), PosixFileAttributeView.class);
      if (readers == Readers.EVERYONE && posix != null) {
        posix.setPermissions(PosixFilePermissions.fromString("rw-r--r--"));
      }
      draft.commit();
    } catch (IOException e) {
      throw new ZephException("cannot write " + file + ": " + describe(e), e);
    }
  }

  /** Copies a file of any size into a folder. */
  public static void copy(Path file, Path folder, Readers readers) {
    try (InputStream content = Files.newInputStream(file)) {
      replace(folder.resolve(String.valueOf(file.getFileName())), content, readers);
    } catch (IOException e) {
      throw new InvalidInputException(file + ": " + describe(e));
    }
  }

  /** Runs a change while no other thread or process holds the same lock file. */
  public static synchronized <T> T locked(Path lockFile, Supplier<T> change) {
    try (FileChannel channel = FileChannel.open(withFolder(lockFile), CREATE, WRITE)) {
      channel.lock();
      return change.get();
    } catch (IOException e) {
      throw new ZephException("cannot lock " + lockFile + ": " + describe(e), e);
    }
  }

  public static String describe(IOException failure) {
    if (failure instanceof NoSuchFileException) {
      return "no such file";
    }
    if (failure instanceof AccessDeniedException) {
      return "permission denied";
    }
    if (failure instanceof FileAlreadyExistsException) {
      return failure.getMessage() + " is in the way";
    }
    return failure instanceof CharacterCodingException
        ? "it is not UTF-8 text"
        : String.valueOf(failure.getMessage());
  }

  /** Creates the folder of a file, and returns the file. */
  private static Path withFolder(Path file) throws IOException {
    Path folder = PrivateFiles.folderOf(file);
    if (!Files.isDirectory(folder)) {
      Files.createDirectories(folder);
    }
    return file;
  }
}
