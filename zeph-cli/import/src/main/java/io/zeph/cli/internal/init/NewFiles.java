package io.zeph.cli.internal.init;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** Writes files that do not exist yet: all of them, or none. */
final class NewFiles {
  private NewFiles() {}

  static void requireAbsent(Collection<Path> files) {
    for (Path file : files) {
      if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
        throw new InvalidInputException(
            file
                + " exists, and init never overwrites a file; name another folder with"
                + " --output-dir");
      }
    }
  }

  static void write(Path folder, Map<Path, String> texts) {
    List<Path> created = new ArrayList<>();
    try {
      Files.createDirectories(folder.toAbsolutePath());
      for (Map.Entry<Path, String> text : texts.entrySet()) {
        created.add(Files.createFile(text.getKey()));
        Files.writeString(text.getKey(), text.getValue());
      }
    } catch (IOException e) {
      boolean undone = created.stream().filter(file -> !file.toFile().delete()).toList().isEmpty();
      throw new ZephException(
          "cannot write to %s%s: %s"
              .formatted(folder.toAbsolutePath(), undone ? ", so nothing was written" : "", e),
          e);
    }
  }
}
