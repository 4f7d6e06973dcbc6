package io.zeph.benchmarks.fleet;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;

/**
 * Starts {@link Host}s through the script {@code bin/zeph}, so that they get a daemon's JVM
 * options.
 */
record Launcher(Path folder, String brokers) {
  static Launcher install(Path folder, String brokers) throws IOException {
    Path script = Path.of(System.getProperty("zeph.root", "."), "zeph-cli/src/main/dist/bin/zeph");
    Files.copy(script, Files.createDirectory(folder.resolve("bin")).resolve("zeph"));
    Path lib = Files.createDirectory(folder.resolve("lib"));
    Files.writeString(lib.resolve("main-class"), Host.class.getName());
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest
        .getMainAttributes()
        .put(
            Attributes.Name.CLASS_PATH,
            Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(entry -> Path.of(entry).toUri().toString())
                .collect(Collectors.joining(" ")));
    new JarOutputStream(Files.newOutputStream(lib.resolve("benchmark.jar")), manifest).close();
    return new Launcher(folder, brokers);
  }

  Map<String, Object> kafka() {
    return Map.of("bootstrap.servers", brokers);
  }

  /** The folder of the deployment's keys, in which each host has its data under its name. */
  Path deployment() {
    return folder.resolve("zeph");
  }

  /**
   * @param command {@code server} or {@code controller}, by which the script chooses its options
   */
  HostProcess start(String command, String name) throws IOException {
    // A word behind the command would name a subcommand, which gets other options.
    ProcessBuilder builder =
        new ProcessBuilder(
            "sh",
            folder.resolve("bin/zeph").toString(),
            command,
            deployment().toString(),
            name,
            brokers);
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder.environment().put("TMPDIR", folder.toString());
    return new HostProcess(name, builder.redirectError(ProcessBuilder.Redirect.INHERIT).start());
  }
}
