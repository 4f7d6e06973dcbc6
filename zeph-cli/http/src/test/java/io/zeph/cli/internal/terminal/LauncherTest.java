package io.zeph.cli.internal.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs the archives' scripts around a program that tells how its JVM was started. */
@Timeout(300)
class LauncherTest {
  private static final Path SCRIPTS = Path.of("../src/main/dist");

  @TempDir Path dir;
  private Path home;
  private Path cache;
  private final Map<String, String> environment = new HashMap<>();

  static final class Probe {
    private Probe() {}

    public static void main(String[] args) {
      HotSpotDiagnosticMXBean vm =
          ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
      boolean archived =
          System.getProperty("java.vm.info").contains("sharing")
              && !vm.getVMOption("SharedArchiveFile").getValue().isEmpty();
      System.out.println("tier=" + vm.getVMOption("TieredStopAtLevel").getValue());
      System.out.println(
          "serial="
              + ManagementFactory.getRuntimeMXBean()
                  .getInputArguments()
                  .contains("-XX:+UseSerialGC"));
      System.out.println("archived=" + archived);
      System.out.println(
          "capped=" + vm.getVMOption("MaxNewSize").getValue().equals(Long.toString(256L << 20)));
      ClassArchive.update(!List.of(args).contains("--fail"));
    }
  }

  @BeforeEach
  void install() throws IOException {
    home = dir.resolve("an installation");
    cache = dir.resolve("a cache");
    for (String script : List.of("bin/zeph", "libexec/archive-classes")) {
      Files.createDirectories(home.resolve(script).getParent());
      Files.copy(SCRIPTS.resolve(script), home.resolve(script), StandardCopyOption.COPY_ATTRIBUTES);
    }
    Files.writeString(
        Files.createDirectory(home.resolve("lib")).resolve("main-class"), Probe.class.getName());
    writeJar(Probe.class, ClassArchive.class);
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    environment.put("ZEPH_CACHE_DIR", cache.toString());
  }

  @Test
  void eachKindOfCommand_getsItsCompilerAndCollector() throws Exception {
    environment.put("ZEPH_CACHE_DIR", "");
    Path large = dir.resolve("large.csv");
    try (RandomAccessFile file = new RandomAccessFile(large.toFile(), "rw")) {
      file.setLength(20 << 20);
    }

    for (String daemon : List.of("server", "controller", "trustee", "broker")) {
      assertThat(zeph(daemon, "--config", "settings.yaml")).contains("tier=4", "serial=false");
    }
    assertThat(zeph("issuer", "serve")).contains("tier=4", "serial=false");
    assertThat(zeph("controller", "backup", "file")).contains("tier=1", "serial=true");
    assertThat(zeph("server", "--help")).contains("tier=1");
    assertThat(
            zeph("replay", "--input", Files.writeString(dir.resolve("small.csv"), "a").toString()))
        .contains("tier=1");
    assertThat(zeph("replay", "--input=" + large)).contains("tier=4", "serial=true");
  }

  @Test
  void youngGeneration_isCappedForTheServer_unlessTheUserSizesTheHeap() throws Exception {
    assertThat(zeph("server")).contains("capped=true");
    assertThat(zeph("controller")).contains("capped=false");

    environment.put("ZEPH_JAVA_OPTS", "-Xmx128m");
    assertThat(zeph("server")).contains("capped=false");
  }

  @Test
  void usersOptions_win() throws Exception {
    environment.put("JAVA_OPTS", "-XX:+UseParallelGC -XX:TieredStopAtLevel=3 -Xshare:off");

    assertThat(zeph("replay"))
        .containsExactly("tier=3", "serial=false", "archived=false", "capped=false");
    assertThat(cache).doesNotExist();
  }

  @Test
  void firstRunsAtOnce_leaveOneArchive_whichServesUntilTheJarsChange() throws Exception {
    for (Process first : List.of(start("key"), start("key"), start("key"))) {
      output(first);
    }
    Path archive = awaitArchive();
    assertThat(zeph("key")).contains("archived=true");

    writeJar(Probe.class, ClassArchive.class, LauncherTest.class);

    assertThat(zeph("key")).contains("archived=false");
    await().atMost(Duration.ofMinutes(2)).until(() -> !Files.exists(archive));
    awaitArchive();
    assertThat(zeph("key")).contains("archived=true");
  }

  @Test
  void damagedArchive_isDroppedInSilence() throws Exception {
    zeph("key");
    Path archive = awaitArchive();
    byte[] whole = Files.readAllBytes(archive);
    Files.delete(archive);
    Files.write(archive, Arrays.copyOf(whole, whole.length / 2));

    assertThat(zeph("key")).contains("archived=false");
    assertThat(archive).doesNotExist();
  }

  @Test
  void failedRunOrDaemon_leavesNothing() throws Exception {
    zeph("key", "--fail");
    zeph("server");

    assertThat(cachedFiles()).isEmpty();
  }

  @Test
  void folderThatOthersCanChange_isNotTrusted() throws Exception {
    zeph("key");
    Files.setPosixFilePermissions(
        awaitArchive().getParent(), PosixFilePermissions.fromString("rwxrwxrwx"));

    assertThat(zeph("key")).contains("archived=false");
  }

  @Test
  void noPlaceForACache_stillRuns() throws Exception {
    Files.writeString(cache, "not a folder");

    assertThat(zeph("key")).contains("archived=false");
  }

  /** Waits until an archive and its list of classes are all that is left. */
  private Path awaitArchive() {
    return await()
        .atMost(Duration.ofMinutes(2))
        .ignoreException(UncheckedIOException.class)
        .until(
            this::cachedFiles,
            files -> files.size() == 2 && files.get(1).toString().endsWith(".jsa"))
        .get(1);
  }

  private List<Path> cachedFiles() throws IOException {
    try (Stream<Path> files = Files.walk(cache)) {
      return files.filter(Files::isRegularFile).sorted().toList();
    }
  }

  private void writeJar(Class<?>... classes) throws IOException {
    try (JarOutputStream jar =
        new JarOutputStream(Files.newOutputStream(home.resolve("lib/probe.jar")))) {
      for (Class<?> type : classes) {
        String name = type.getName().replace('.', '/') + ".class";
        jar.putNextEntry(new JarEntry(name));
        try (InputStream bytes = type.getResourceAsStream("/" + name)) {
          bytes.transferTo(jar);
        }
      }
    }
  }

  private List<String> zeph(String... args) throws Exception {
    return output(start(args));
  }

  private Process start(String... args) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(home.resolve("bin/zeph").toString()).redirectErrorStream(true);
    builder.command().addAll(List.of(args));
    builder.environment().keySet().retainAll(List.of("PATH"));
    builder.environment().putAll(environment);
    return builder.start();
  }

  /** The probe's four lines, beside which neither stream may have anything. */
  private static List<String> output(Process process) throws Exception {
    List<String> lines =
        new String(process.getInputStream().readAllBytes(), UTF_8).lines().toList();
    assertThat(lines).hasSize(4);
    assertThat(process.waitFor()).isZero();
    return lines;
  }
}
