package io.zeph.controller;

import io.zeph.shared.internal.text.TextFiles;
import java.nio.file.Path;

/** Files that hold one password or token. */
final class SecretFiles {
  private SecretFiles() {}

  /** Without the line ends that editors add. Spaces may be part of a password. */
  static String line(Path file) {
    return TextFiles.read(file).replaceAll("\n+\\z", "");
  }
}
