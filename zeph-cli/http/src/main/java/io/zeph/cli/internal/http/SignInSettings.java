package io.zeph.cli.internal.http;

import io.zeph.cli.internal.config.KeyFile;
import io.zeph.cli.internal.config.Setting;
import io.zeph.cli.internal.config.Settings;
import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.crypto.internal.Secret;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.text.KeyText;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a daemon with a page knows people.
 *
 * @param key seals sessions, and must be the same on all instances
 * @param folder holds unused links and sign-outs
 * @param provider null without an OpenID provider
 */
public record SignInSettings(
    Supplier<Secret> key, Path folder, Duration life, @Nullable SingleSignOn provider) {
  private static final Duration DEFAULT_LIFE = Duration.ofHours(12);
  private static final Setting<Path> KEY = Setting.path("http.sessions.key");
  private static final Setting<Path> FOLDER = Setting.path("http.sessions.dir");
  private static final Setting<Duration> LIFE =
      Setting.duration("http.sessions.life").map(SignInSettings::checkedLife);

  /** Adds the keys of sessions and of the provider to a daemon's others. */
  public static List<Setting<?>> keysAnd(List<Setting<?>> others) {
    return Stream.of(others, List.<Setting<?>>of(KEY, FOLDER, LIFE), SingleSignOn.KEYS)
        .flatMap(List::stream)
        .toList();
  }

  /**
   * Reads the settings.
   *
   * @param defaultKey for want of {@code http.sessions.key}
   * @param hasOwners whether the daemon is a controller
   */
  public static SignInSettings of(
      Settings settings, Path dataDir, Supplier<Secret> defaultKey, boolean hasOwners) {
    Secret given = settings.find(KEY).map(KeyFile::read).orElse(null);
    return new SignInSettings(
        given == null ? defaultKey : () -> given,
        settings.find(FOLDER).orElse(dataDir.resolve("sessions")),
        settings.find(LIFE).orElse(DEFAULT_LIFE),
        SingleSignOn.of(settings, hasOwners).orElse(null));
  }

  /** A key that ends with the process, as its sessions then do. */
  public static Supplier<Secret> passingKey() {
    Secret key = Secret.random(KeyText.LENGTH, new SecureRandom());
    return () -> key;
  }

  /** A key in a file that is made when it is first needed. */
  public static Supplier<Secret> keptKey(Path file) {
    return () ->
        Files.exists(file)
            ? KeyFile.read(file)
            : SmallFiles.locked(
                file.resolveSibling(file.getFileName() + ".lock"),
                () ->
                    Files.exists(file)
                        ? KeyFile.read(file)
                        : KeyFile.create(file, new SecureRandom()));
  }

  /** For a daemon inside a demo or a test. */
  static SignInSettings embedded(TokenFile tokens) {
    return new SignInSettings(passingKey(), tokens.sibling(".sessions"), DEFAULT_LIFE, null);
  }

  private static Duration checkedLife(Duration life) {
    if (life.compareTo(Duration.ofMinutes(1)) < 0
        || life.compareTo(SessionFolder.LONGEST_LIFE) > 0) {
      throw new InvalidInputException("http.sessions.life must be from 1m to 24h");
    }
    return life;
  }
}
