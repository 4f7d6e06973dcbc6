package io.zeph.benchmarks.fleet;

import io.zeph.benchmarks.trustees.Report;
import io.zeph.cli.internal.deployment.DeploymentFolder;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Arrays;
import java.util.Objects;

/**
 * The main class of a host's process. It answers each line of its input with one line, and ends
 * with its input.
 */
public final class Host {

  /** What runs in the process. */
  interface Role extends AutoCloseable {
    String answer(String command, long... arguments) throws InterruptedException;

    @Override
    void close();
  }

  /** Tells an answer from what the JVM or a profiler prints. */
  static final String ANSWER = "> ";

  private Host() {}

  /** Takes the daemon's command, the deployment's folder, the host's name and the brokers. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    MovedClock clock = new MovedClock();
    BufferedReader input =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    // The first line sets the clock, which must not run back across a restart.
    setClock(clock, numbers(Objects.requireNonNull(input.readLine())));
    try (Role role =
        open(
            arguments[0],
            arguments[2],
            DeploymentFolder.open(Path.of(arguments[1])),
            arguments[3],
            clock)) {
      System.out.println(ANSWER);
      for (String line = input.readLine(); line != null; line = input.readLine()) {
        String command = line.split(" ", 2)[0];
        System.out.println(
            ANSWER
                + switch (command) {
                  case "clock" -> setClock(clock, numbers(line));
                  case "heap" -> Long.toString(Report.heap());
                  default -> role.answer(command, numbers(line));
                });
      }
    } catch (RuntimeException | Error e) {
      e.printStackTrace();
      System.exit(1);
    }
  }

  private static Role open(
      String command, String name, DeploymentFolder folder, String brokers, Clock clock)
      throws InterruptedException {
    if (command.equals("controller")) {
      return new ControllerRole(name, folder, brokers, clock);
    }
    return name.equals(PlainRole.NAME)
        ? new PlainRole(folder.path(), brokers)
        : new ServerRole(name, folder, brokers, clock);
  }

  private static String setClock(MovedClock clock, long[] arguments) {
    clock.set(new MovedClock.Setting(arguments[0], arguments[1]));
    return "";
  }

  private static long[] numbers(String line) {
    return Arrays.stream(line.split(" ")).skip(1).mapToLong(Long::parseLong).toArray();
  }
}
