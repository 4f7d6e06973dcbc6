package io.zeph.benchmarks.restore;

import io.zeph.cli.internal.http.ApiRole;
import io.zeph.cli.internal.http.Caller;
import io.zeph.cli.internal.http.TokenFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;

/** {@code zeph server} in a JVM of its own, with default settings. */
final class ServerProcess implements AutoCloseable {
  private static final String SETTINGS =
      """
      dataDir: %s
      issuer: {certificate: issuer.crt}
      service: {certificate: service.crt, key: service.key}
      http: {port: 0, tokens: tokens.json}
      kafka: {bootstrap.servers: "%s"}
      """;

  private final Path state;
  private final ProcessBuilder launcher;
  private Process process;

  /** Starts it. Its state directory, settings and log go by its name in the folder. */
  ServerProcess(Path folder, String name, String brokers) throws IOException {
    state = folder.resolve(name);
    Path tokens = folder.resolve("tokens.json");
    if (!Files.exists(tokens)) {
      new TokenFile(tokens)
          .create(new Caller("admin", Set.of(ApiRole.ADMIN), null), new SecureRandom());
    }
    Path settings =
        Files.writeString(folder.resolve(name + ".yaml"), SETTINGS.formatted(name, brokers));
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    // A killed JVM leaves its unpacked libraries behind.
    command.add("-Djava.io.tmpdir=" + folder);
    Stream.of(Objects.requireNonNullElse(System.getenv("ZEPH_JAVA_OPTS"), "").split(" "))
        .filter(option -> !option.isEmpty())
        .forEach(command::add);
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.addAll(
        List.of(io.zeph.cli.Main.class.getName(), "server", "--config", settings.toString()));
    launcher =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(
                ProcessBuilder.Redirect.appendTo(folder.resolve(name + ".log").toFile()));
    process = launcher.start();
  }

  void startAgain() throws IOException {
    process = launcher.start();
  }

  Duration processorTime() {
    return process.info().totalCpuDuration().orElseThrow();
  }

  /** SIGKILL. */
  void kill() {
    process.destroyForcibly().onExit().join();
  }

  void wipe() throws IOException {
    Utils.delete(state.toFile());
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().join();
  }
}
