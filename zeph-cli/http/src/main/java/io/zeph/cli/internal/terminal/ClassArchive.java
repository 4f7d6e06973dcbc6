package io.zeph.cli.internal.terminal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;

/** The part of the launcher's class-data sharing that only a running JVM can decide. */
final class ClassArchive {
  private ClassArchive() {}

  /**
   * Has the classes of this run archived if the launcher asked for that, and drops an archive that
   * this JVM has refused.
   *
   * @param succeeded a command that failed early has loaded too few classes to be worth an archive
   */
  static void update(boolean succeeded) {
    String archive = System.getProperty("zeph.classes.archive");
    String list = System.getProperty("zeph.classes.list");
    try {
      if (archive != null && !System.getProperty("java.vm.info", "").contains("sharing")) {
        Files.deleteIfExists(Path.of(archive));
      } else if (list != null && succeeded) {
        // It outlives this process, so it must not hold the pipes that a caller waits for.
        new ProcessBuilder(
                "/bin/sh",
                System.getProperty("zeph.classes.archiver"),
                System.getProperty("java.home"),
                list)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
      } else if (list != null) {
        Files.deleteIfExists(Path.of(list));
      }
    } catch (IOException | InvalidPathException e) {
      // The command has done its work, and the next run merely starts as slowly.
    }
  }
}
