package io.zeph.tests;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The product's source files, without tests and benchmarks. */
public final class MainSources {
  private static final String FOLDER = "/src/main/java/";
  private static final List<String> MODULES =
      List.of("zeph-crypto", "zeph-shared", "zeph-query", "zeph-client", "zeph-server", "zeph-cli");

  /** By name, such as {@code io.zeph.cli.Main} or {@code io.zeph.cli.package-info}. */
  public static final Map<String, Path> ALL = scan();

  private MainSources() {}

  private static Map<String, Path> scan() {
    Map<String, Path> sources = new TreeMap<>();
    for (String module : MODULES) {
      try (Stream<Path> files = Files.walk(Path.of("..", module))) {
        for (Path file : files.toList()) {
          String path = file.toString().replace('\\', '/');
          if (path.contains(FOLDER) && path.endsWith(".java")) {
            String name =
                path.substring(path.indexOf(FOLDER) + FOLDER.length(), path.lastIndexOf('.'));
            sources.put(name.replace('/', '.'), file);
          }
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return sources;
  }
}
