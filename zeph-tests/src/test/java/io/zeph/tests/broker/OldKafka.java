package io.zeph.tests.broker;

import io.zeph.cli.internal.deployment.DeploymentFolder;
import io.zeph.shared.ZephException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An application with a controller and devices, in a process whose Kafka jars are 3.9's. */
final class OldKafka {
  /** The build sets it to the folder of those jars. */
  static final String PROPERTY = "zeph.oldKafka";

  private OldKafka() {}

  static Path jar(String name) {
    return Path.of(System.getProperty(PROPERTY), name + ".jar");
  }

  static Process start(Site site, Path out) throws IOException {
    String classPath =
        Stream.concat(
                Stream.of("kafka-clients", "kafka-streams").map(name -> jar(name).toString()),
                Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                    .filter(entry -> !new File(entry).getName().matches("kafka[-_].*jar")))
            .collect(Collectors.joining(File.pathSeparator));
    return new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-cp",
            classPath,
            OldKafka.class.getName(),
            site.folder.path().toString())
        .redirectErrorStream(true)
        .redirectOutput(out.toFile())
        .start();
  }

  /** Answers until its input ends. */
  public static void main(String[] args) throws IOException {
    try (Site site = new Site(DeploymentFolder.open(Path.of(args[0])))) {
      try {
        site.config().build();
      } catch (ZephException e) {
        System.out.println(e.getMessage());
      }
      site.enrol(site.controller(), "home-a", "home-b", "home-c");
      System.in.readAllBytes();
    }
  }
}
