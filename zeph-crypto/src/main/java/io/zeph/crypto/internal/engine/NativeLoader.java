package io.zeph.crypto.internal.engine;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** Loads the Rust library from the jar, through a folder that only this user can enter. */
final class NativeLoader {
  private static boolean loaded;

  private NativeLoader() {}

  static synchronized void load() {
    if (loaded) {
      return;
    }
    String platform = platform(System.getProperty("os.name"), System.getProperty("os.arch"));
    String name = System.mapLibraryName("zeph_jni");
    try (InputStream library =
        NativeLoader.class.getResourceAsStream("/io/zeph/crypto/native/" + platform + "/" + name)) {
      if (library == null) {
        throw new IllegalStateException("the jar has no native library for " + platform);
      }
      extractAndLoad(library, name);
      loaded = true;
    } catch (IOException | UnsatisfiedLinkError | SecurityException e) {
      throw new IllegalStateException("the native library did not load: " + e, e);
    }
  }

  /** The folder's name, as the build spells it. */
  static String platform(String osName, String osArch) {
    String os = osName.toLowerCase(Locale.ROOT);
    String family = os.startsWith("mac") ? "macos" : os.startsWith("windows") ? "windows" : os;
    return family + "-" + osArch;
  }

  private static void extractAndLoad(InputStream library, String name) throws IOException {
    Path folder = Files.createTempDirectory("zeph-native").toAbsolutePath();
    Path file = folder.resolve(name);
    try {
      Files.copy(library, file);
      System.load(file.toString());
    } finally {
      // Windows does not delete a library that is in use.
      file.toFile().delete();
      if (!folder.toFile().delete()) {
        folder.toFile().deleteOnExit();
        file.toFile().deleteOnExit();
      }
    }
  }
}
