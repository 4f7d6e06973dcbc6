package io.zeph.cli.internal.controller;

import io.zeph.cli.internal.config.Setting;
import io.zeph.cli.internal.config.Settings;
import io.zeph.cli.internal.daemon.CommonSettings;
import io.zeph.cli.internal.http.SignInSettings;
import io.zeph.cli.internal.identity.IssuerClient;
import io.zeph.controller.ControllerConfig;
import io.zeph.controller.ControllerKeyStore;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** The configuration of {@code zeph controller}, most of which a trustee has too. */
public final class ControllerSettings {
  public static final String PREFIX = "ZEPH_CONTROLLER";

  private static final Setting<Path> KEY_FILE = Setting.path("keyStore.file");
  private static final Setting<String> KEY_STORE_CLASS = Setting.text("keyStore.class");
  private static final Setting<Duration> BROKER = Setting.duration("brokerTimeout");
  private static final Setting<Duration> TOKENS = Setting.duration("tokenRetention");
  private static final Setting<Duration> RESERVATIONS = Setting.duration("reservationTimeout");
  private static final Setting<Integer> DELTA = Setting.integer("leastDeltaExponent", 1, 30);

  public static final List<Setting<?>> KEYS =
      SignInSettings.keysAnd(
          CommonSettings.and(
              KEY_FILE,
              KEY_STORE_CLASS,
              BROKER,
              TOKENS,
              RESERVATIONS,
              DELTA,
              CommonSettings.TRUSTEES,
              IssuerClient.URL,
              IssuerClient.TOKEN_FILE,
              IssuerClient.CA_CERTIFICATE,
              IssuerClient.ALLOW_PLAINTEXT,
              IssuerSync.POLL_INTERVAL,
              EnrolmentSettings.MAKERS,
              EnrolmentSettings.POLICIES));

  public static final List<Setting<?>> TRUSTEE_KEYS =
      CommonSettings.and(
          KEY_FILE,
          KEY_STORE_CLASS,
          BROKER,
          TOKENS,
          RESERVATIONS,
          IssuerClient.URL,
          IssuerClient.CA_CERTIFICATE,
          IssuerSync.POLL_INTERVAL);

  private ControllerSettings() {}

  static ControllerConfig.Builder controller(Settings settings) {
    ControllerConfig.Builder builder =
        ControllerConfig.builder()
            .kafkaProperties(settings.kafka())
            .deployment(CommonSettings.topics(settings).deployment())
            .dataDirectory(settings.get(CommonSettings.DATA_DIR))
            .issuerCertificate(CommonSettings.certificate(settings, CommonSettings.ISSUER))
            .serviceCertificate(CommonSettings.certificate(settings, CommonSettings.SERVICE))
            .keyStore(keyStore(settings));
    settings.find(BROKER).ifPresent(builder::brokerTimeout);
    settings.find(TOKENS).ifPresent(builder::tokenRetention);
    settings.find(RESERVATIONS).ifPresent(builder::reservationTimeout);
    CommonSettings.trusteeCertificates(settings).forEach(builder::trusteeCertificate);
    settings.find(DELTA).ifPresent(builder::leastDeltaExponent);
    return builder;
  }

  /** The session key opens every owner's page, so it too stays away from the ledger. */
  static SignInSettings signIn(Settings settings) {
    return SignInSettings.of(
        settings,
        settings.get(CommonSettings.DATA_DIR),
        settings
            .find(KEY_FILE)
            .map(file -> SignInSettings.keptKey(Path.of(file + ".sessions")))
            .orElseGet(SignInSettings::passingKey),
        /* hasOwners= */ true);
  }

  /** There is no default: a key that lies beside the ledger would be copied along with it. */
  private static ControllerKeyStore keyStore(Settings settings) {
    Optional<String> name = settings.find(KEY_STORE_CLASS);
    if (name.isEmpty()) {
      return ControllerKeyStore.keyFile(settings.get(KEY_FILE));
    }
    if (settings.find(KEY_FILE).isPresent()) {
      throw settings.error("set keyStore.file or keyStore.class, not both");
    }
    try {
      return Class.forName(name.get())
          .asSubclass(ControllerKeyStore.class)
          .getConstructor()
          .newInstance();
    } catch (ReflectiveOperationException | ClassCastException e) {
      throw settings.error(
          "keyStore.class must be a ControllerKeyStore in lib/, with a public constructor that"
              + " takes nothing: "
              + Objects.requireNonNullElse(e.getCause(), e));
    }
  }
}
