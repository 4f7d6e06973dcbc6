package io.zeph.party.internal.ledger;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * A real PostgreSQL on loopback, one for each JVM. A test that asks for it is skipped without it.
 */
public final class LocalPostgres {
  /** With {@code -Dzeph.ledger=postgres}, tests of the roles keep their ledgers here. */
  public static final boolean CHOSEN = "postgres".equals(System.getProperty("zeph.ledger"));

  public static final String USER = "zeph";
  public static final String PASSWORD = "correct horse";

  private static final boolean AS_ROOT = System.getProperty("user.name").equals("root");
  private static final AtomicInteger SCHEMAS = new AtomicInteger();
  private static LocalPostgres instance;

  private final Path programs;
  private final Path folder;
  private final int port;

  private LocalPostgres(Path programs) throws IOException {
    this.programs = programs;
    folder = Files.createTempDirectory("zeph-postgres");
    Path password = Files.writeString(folder.resolve("password"), PASSWORD);
    if (AS_ROOT) {
      Files.setOwner(
          folder,
          folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));
    }
    try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = probe.getLocalPort();
    }
    run(
        "initdb",
        "-N",
        "-U",
        USER,
        "-A",
        "password",
        "--pwfile=" + password,
        "-E",
        "UTF8",
        "--locale=C");
    Runtime.getRuntime().addShutdownHook(new Thread(this::remove));
    start();
  }

  public static synchronized LocalPostgres get() {
    if (instance == null) {
      Optional<Path> programs = findPrograms();
      assumeTrue(programs.isPresent(), "PostgreSQL is not installed");
      try {
        instance = new LocalPostgres(programs.get());
      } catch (IOException e) {
        throw new AssertionError(e);
      }
    }
    return instance;
  }

  /** An empty ledger, in the engine that is chosen. */
  public static Database emptyLedger(LedgerLayout layout) {
    return CHOSEN
        ? new LedgerHome(get().folder.resolve("scratch"), get().newSchema(), layout).open()
        : Database.inMemory(layout);
  }

  public String url() {
    return "jdbc:postgresql://127.0.0.1:" + port + "/postgres";
  }

  public PostgresSettings newSchema() {
    return newSchema(PostgresSettings.DEFAULT_TAKEOVER_AFTER);
  }

  public PostgresSettings newSchema(Duration takeoverAfter) {
    return new PostgresSettings(
        url(), USER, () -> PASSWORD, "ledger_" + SCHEMAS.incrementAndGet(), takeoverAfter);
  }

  /** Runs statements as an administrator would, and gives the last one's first column. */
  public static List<String> sql(PostgresSettings ledger, String sql) {
    try (Connection connection = ledger.connect();
        Statement statement = connection.createStatement()) {
      connection.setSchema(ledger.schema());
      List<String> values = new ArrayList<>();
      if (statement.execute(sql)) {
        try (ResultSet rows = statement.getResultSet()) {
          while (rows.next()) {
            values.add(rows.getString(1));
          }
        }
      }
      return values;
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }

  public void start() {
    String options =
        "-p %d -h 127.0.0.1 -k '' -N 300 -c fsync=off -c autovacuum=off -c shared_buffers=32MB";
    run("pg_ctl", "start", "-l", folder + "/log", "-o", options.formatted(port));
  }

  public void stop() {
    run("pg_ctl", "stop", "-m", "fast");
  }

  private void remove() {
    run("pg_ctl", "stop", "-m", "immediate");
    try (Stream<Path> files = Files.walk(folder)) {
      files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }

  private void run(String program, String... arguments) {
    // PostgreSQL refuses to run as root.
    List<String> command =
        new ArrayList<>(AS_ROOT ? List.of("runuser", "-u", "nobody", "--") : List.of());
    command.addAll(List.of(programs.resolve(program).toString(), "-D", folder + "/data"));
    command.addAll(List.of(arguments));
    Path output = folder.resolve("output");
    try {
      Process process =
          new ProcessBuilder(command)
              .directory(folder.toFile())
              .redirectErrorStream(true)
              .redirectOutput(output.toFile())
              .start();
      if (process.waitFor() != 0) {
        throw new AssertionError(program + " failed: " + Files.readString(output));
      }
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  /** On the path, or where Debian has them. */
  private static Optional<Path> findPrograms() {
    File[] versions = new File("/usr/lib/postgresql").listFiles();
    return Stream.concat(
            Arrays.stream(System.getenv("PATH").split(File.pathSeparator)).map(Path::of),
            Stream.ofNullable(versions)
                .flatMap(Arrays::stream)
                .sorted(Comparator.reverseOrder())
                .map(version -> version.toPath().resolve("bin")))
        .filter(folder -> Files.isExecutable(folder.resolve("initdb")))
        .findFirst();
  }
}
