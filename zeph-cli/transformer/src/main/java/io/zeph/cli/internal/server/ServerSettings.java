package io.zeph.cli.internal.server;

import io.zeph.cli.internal.config.ConfigOption;
import io.zeph.cli.internal.config.KeyFile;
import io.zeph.cli.internal.config.Setting;
import io.zeph.cli.internal.config.Settings;
import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.cli.internal.daemon.CommonSettings;
import io.zeph.cli.internal.http.SignInSettings;
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.crypto.internal.Secret;
import io.zeph.server.TransformerConfig;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** The configuration of {@code zeph server}. */
public final class ServerSettings {
  public static final String PREFIX = "ZEPH_SERVER";

  private static final int DEFAULT_PARTITIONS = 4;
  private static final Setting<Path> KEY = Setting.path("service.key");
  private static final Setting<String> INSTANCE = Setting.text("instance");
  private static final Setting<Integer> PARTITIONS = Setting.integer("partitions", 1, 10_000);
  private static final Setting<Integer> REQUEST_PARTITIONS =
      Setting.integer("requestPartitions", 1, 10_000);
  private static final Setting<Duration> READY = Setting.duration("readyTimeout");
  private static final Setting<Duration> CONTROLLER = Setting.duration("controllerTimeout");
  private static final Setting<Duration> TOKEN = Setting.duration("tokenTimeout");

  private static final Setting<Duration> TRUSTEE = Setting.duration("trustees.timeout");
  private static final Setting<Duration> BACKLOG = Setting.duration("backlogTimeout");
  private static final Setting<Duration> MAX_LATE = Setting.durationOrZero("maxLatePeriod");
  private static final Setting<Duration> SKEW = Setting.duration("clockSkew");
  private static final Setting<Duration> RETENTION = Setting.duration("retention");

  public static final List<Setting<?>> KEYS =
      SignInSettings.keysAnd(
          CommonSettings.and(
              KEY,
              INSTANCE,
              PARTITIONS,
              REQUEST_PARTITIONS,
              READY,
              CONTROLLER,
              TOKEN,
              CommonSettings.TRUSTEES,
              CommonSettings.SETUPS,
              TRUSTEE,
              BACKLOG,
              MAX_LATE,
              SKEW,
              RETENTION));

  private ServerSettings() {}

  public static Settings load(ConfigOption config, Terminal terminal) {
    return config.load(terminal, PREFIX, KEYS);
  }

  /** All instances have the service's key, so by default they share their sessions. */
  static SignInSettings signIn(Settings settings) {
    Secret key = KeyFile.read(settings.get(KEY));
    return SignInSettings.of(
        settings, settings.get(CommonSettings.DATA_DIR), () -> key, /* hasOwners= */ false);
  }

  public static int partitions(Settings settings) {
    return settings.find(PARTITIONS).orElse(DEFAULT_PARTITIONS);
  }

  public static int requestPartitions(Settings settings) {
    return settings.find(REQUEST_PARTITIONS).orElse(partitions(settings));
  }

  static TransformerConfig transformer(Settings settings) {
    // Read here first, so that an error names the file.
    KeyFile.read(settings.get(KEY));
    TransformerConfig.Builder builder =
        TransformerConfig.builder()
            .kafkaProperties(settings.kafka())
            .deployment(CommonSettings.topics(settings).deployment())
            .stateDirectory(settings.get(CommonSettings.DATA_DIR))
            .partitions(partitions(settings))
            .requestPartitions(requestPartitions(settings))
            .issuerCertificate(CommonSettings.certificate(settings, CommonSettings.ISSUER))
            .identity(
                SmallFiles.read(settings.get(KEY)),
                CommonSettings.certificate(settings, CommonSettings.SERVICE));
    settings.find(CommonSettings.REVOCATIONS).ifPresent(builder::revocationListFile);
    settings.find(INSTANCE).ifPresent(builder::instanceId);
    settings.find(READY).ifPresent(builder::readyTimeout);
    settings.find(CONTROLLER).ifPresent(builder::controllerTimeout);
    settings.find(TOKEN).ifPresent(builder::tokenTimeout);
    CommonSettings.trusteeCertificates(settings).forEach(builder::trusteeCertificate);
    settings.find(TRUSTEE).ifPresent(builder::trusteeTimeout);
    settings.find(BACKLOG).ifPresent(builder::backlogTimeout);
    settings.find(MAX_LATE).ifPresent(builder::maxLatePeriod);
    settings.find(SKEW).ifPresent(builder::clockSkew);
    settings.find(CommonSettings.SETUPS).ifPresent(builder::setupDirectory);
    settings.find(RETENTION).ifPresent(builder::retention);
    return builder.build();
  }
}
