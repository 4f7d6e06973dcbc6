package io.zeph.tests.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Runs the bash blocks of a guide in one shell, as a reader would. */
final class Guide {
  private static final Pattern BLOCK = Pattern.compile("(?ms)^```bash\n(.*?)^```$");
  private static final Duration TIMEOUT = Duration.ofMinutes(12);
  private static final int PORTS = 6;

  private final Path folder;
  private final List<String> blocks;

  Guide(Path page, Path folder) throws IOException {
    this.folder = folder;
    this.blocks =
        BLOCK.matcher(Files.readString(page)).results().map(match -> match.group(1)).toList();
  }

  /** Returns what the shell printed, and leaves no process behind. */
  String follow(Map<String, String> variables) throws IOException, InterruptedException {
    StringBuilder script = new StringBuilder("marks=$PWD\n");
    for (int i = 0; i < blocks.size(); i++) {
      script.append("date +%s >\"$marks/" + i + ".began\"\n").append(blocks.get(i));
    }
    Path output = folder.resolve("output");
    ProcessBuilder builder =
        new ProcessBuilder(
                "bash", "-eu", Files.writeString(folder.resolve("guide.sh"), script).toString())
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile());
    builder.environment().keySet().removeIf(name -> name.startsWith("ZEPH_"));
    builder.environment().putAll(variables);
    builder.environment().put("PORT", Integer.toString(freePorts()));
    builder.environment().put("TMPDIR", folder.toString());
    Process shell = builder.start();
    // A failed shell orphans its children, so they are noted while it lives.
    Set<ProcessHandle> started = new HashSet<>(Set.of(shell.toHandle()));
    try {
      Instant deadline = Instant.now().plus(TIMEOUT);
      while (!shell.waitFor(250, TimeUnit.MILLISECONDS) && Instant.now().isBefore(deadline)) {
        shell.descendants().forEach(started::add);
      }
      String printed = Files.readString(output);
      assertThat(!shell.isAlive() && shell.exitValue() == 0)
          .as("the guide ends well:%n%s", printed)
          .isTrue();
      return printed;
    } finally {
      started.forEach(ProcessHandle::destroyForcibly);
    }
  }

  /** The epoch second at which the block with a command began. */
  long before(String command) throws IOException {
    return began(indexOf(command));
  }

  /** An epoch second by which that block had ended. */
  long after(String command) throws IOException {
    return began(indexOf(command) + 1) + 1;
  }

  private int indexOf(String command) {
    return IntStream.range(0, blocks.size())
        .filter(i -> blocks.get(i).contains(command))
        .findFirst()
        .orElseThrow();
  }

  private long began(int block) throws IOException {
    return Long.parseLong(Files.readString(folder.resolve(block + ".began")).strip());
  }

  /** Below the range from which the system picks ports by itself. */
  private static int freePorts() {
    return new Random()
        .ints(100, 20_000, 30_000)
        .filter(first -> IntStream.range(first, first + PORTS).allMatch(Guide::isFree))
        .findFirst()
        .orElseThrow();
  }

  private static boolean isFree(int port) {
    try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return probe.isBound();
    } catch (IOException e) {
      return false;
    }
  }
}
