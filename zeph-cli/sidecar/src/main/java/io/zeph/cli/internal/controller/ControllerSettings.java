package io.zeph.cli.internal.controller;

import io.zeph.cli.internal.config.Setting;
import io.zeph.cli.internal.config.Settings;
import io.zeph.cli.internal.daemon.CommonSettings;
import io.zeph.cli.internal.http.SignInSettings;
import io.zeph.cli.internal.identity.IssuerClient;
import io.zeph.controller.ControllerConfig;
import io.zeph.crypto.internal.Secret;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The configuration of {@code zeph controller}, most of which a trustee has too. */
public final class ControllerSettings {
  public static final String PREFIX = "ZEPH_CONTROLLER";

  private static final Logger LOG = LoggerFactory.getLogger(ControllerSettings.class);
  private static final Setting<Duration> BROKER = Setting.duration("brokerTimeout");
  private static final Setting<Duration> TOKENS = Setting.duration("tokenRetention");
  private static final Setting<Duration> RESERVATIONS = Setting.duration("reservationTimeout");
  private static final Setting<Integer> DELTA = Setting.integer("leastDeltaExponent", 1, 30);

  public static final List<Setting<?>> KEYS =
      SignInSettings.keysAnd(
          storesAnd(
              BROKER,
              TOKENS,
              RESERVATIONS,
              DELTA,
              CommonSettings.TRUSTEES,
              CommonSettings.SETUPS,
              IssuerClient.URL,
              IssuerClient.TOKEN_FILE,
              IssuerClient.CA_CERTIFICATE,
              IssuerClient.ALLOW_PLAINTEXT,
              IssuerSync.POLL_INTERVAL,
              EnrolmentSettings.MAKERS,
              EnrolmentSettings.POLICIES));

  public static final List<Setting<?>> TRUSTEE_KEYS =
      storesAnd(
          BROKER,
          TOKENS,
          RESERVATIONS,
          IssuerClient.URL,
          IssuerClient.CA_CERTIFICATE,
          IssuerSync.POLL_INTERVAL);

  private ControllerSettings() {}

  private static List<Setting<?>> storesAnd(Setting<?>... own) {
    return Stream.of(CommonSettings.and(own), KeyStoreSettings.KEYS, LedgerSettings.KEYS)
        .flatMap(List::stream)
        .toList();
  }

  static ControllerConfig.Builder controller(Settings settings) {
    ControllerConfig.Builder builder =
        ControllerConfig.builder()
            .kafkaProperties(settings.kafka())
            .deployment(CommonSettings.topics(settings).deployment())
            .dataDirectory(settings.get(CommonSettings.DATA_DIR))
            .issuerCertificate(CommonSettings.certificate(settings, CommonSettings.ISSUER))
            .serviceCertificate(CommonSettings.certificate(settings, CommonSettings.SERVICE))
            .keyStore(KeyStoreSettings.keyStore(settings));
    LedgerSettings.postgres(settings).ifPresent(builder::ledger);
    settings.find(BROKER).ifPresent(builder::brokerTimeout);
    settings.find(CommonSettings.SETUPS).ifPresent(builder::setupDirectory);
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
            .find(KeyStoreSettings.FILE)
            .map(file -> SignInSettings.keptKey(Path.of(file + ".sessions")))
            .orElseGet(ControllerSettings::passingKey),
        /* hasOwners= */ true);
  }

  /**
   * The ledger has secrets that all instances share, but sign-outs are not in it. A key from there
   * would bring ended sessions back after a takeover.
   */
  private static Supplier<Secret> passingKey() {
    Supplier<Secret> key = SignInSettings.passingKey();
    return () -> {
      LOG.warn("Browser sessions end with this process. To keep them, set http.sessions.key.");
      return key.get();
    };
  }
}
