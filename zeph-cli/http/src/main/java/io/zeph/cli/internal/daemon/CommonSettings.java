package io.zeph.cli.internal.daemon;

import io.zeph.cli.internal.config.Setting;
import io.zeph.cli.internal.config.Settings;
import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.cli.internal.http.HttpSettings;
import io.zeph.cli.internal.http.TokenFile;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.shared.internal.message.Topics;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The keys that every daemon has. */
public final class CommonSettings {
  public static final Setting<Path> DATA_DIR = Setting.path("dataDir");
  public static final Setting<Path> ISSUER = Setting.path("issuer.certificate");
  public static final Setting<Path> REVOCATIONS = Setting.path("issuer.revocations");
  public static final Setting<Path> SERVICE = Setting.path("service.certificate");

  /** Of a server and a controller, but not of a trustee. */
  public static final Setting<Path> TRUSTEES = Setting.path("trustees.certificates");

  /** Of a server and a controller: the folder that {@code zeph issuer setup} wrote. */
  public static final Setting<Path> SETUPS = Setting.path("setups");

  private static final Setting<Topics> DEPLOYMENT = Setting.text("deployment").map(Topics::new);
  private static final Setting<String> HOST = Setting.text("http.host");
  private static final Setting<Integer> PORT = Setting.integer("http.port", 0, 0xffff);
  private static final Setting<Path> TOKENS = Setting.path("http.tokens");
  private static final Setting<Path> TLS_CERTIFICATE = Setting.path("http.tls.certificate");
  private static final Setting<Path> TLS_KEY = Setting.path("http.tls.key");
  private static final Setting<Boolean> ALLOW_PLAINTEXT = Setting.flag("http.allowPlaintext");
  private static final Setting<Integer> MAX_BODY_BYTES =
      Setting.integer("http.maxBodyBytes", 1 << 10, Topics.MAX_MESSAGE_BYTES);

  /** Where and how to listen, for a daemon that needs no Kafka. */
  public static final List<Setting<?>> LISTENER =
      List.of(HOST, PORT, TOKENS, TLS_CERTIFICATE, TLS_KEY, ALLOW_PLAINTEXT);

  private CommonSettings() {}

  /** The common keys, and a daemon's own. */
  public static List<Setting<?>> and(Setting<?>... own) {
    List<Setting<?>> all =
        new ArrayList<>(
            List.of(
                DEPLOYMENT,
                DATA_DIR,
                ISSUER,
                REVOCATIONS,
                SERVICE,
                HOST,
                PORT,
                TOKENS,
                TLS_CERTIFICATE,
                TLS_KEY,
                ALLOW_PLAINTEXT,
                MAX_BODY_BYTES));
    all.addAll(List.of(own));
    return List.copyOf(all);
  }

  public static Topics topics(Settings settings) {
    return settings.find(DEPLOYMENT).orElse(new Topics(Topics.DEFAULT_DEPLOYMENT));
  }

  /** The first certificate in the file that a key names, in PEM. */
  public static String certificate(Settings settings, Setting<Path> file) {
    return Pem.encodeCertificate(SmallFiles.parse(settings.get(file), Pem::decodeCertificate));
  }

  /** The trustees' certificates, each in PEM. */
  public static List<String> trusteeCertificates(Settings settings) {
    return settings.find(TRUSTEES).stream()
        .flatMap(file -> SmallFiles.parse(file, Pem::decodeCertificates).stream())
        .map(Pem::encodeCertificate)
        .toList();
  }

  public static HttpSettings http(Settings settings, int defaultPort) {
    String host = settings.find(HOST).orElse(HttpSettings.LOOPBACK);
    boolean tls = settings.find(TLS_CERTIFICATE).isPresent() || settings.find(TLS_KEY).isPresent();
    if (!tls && !settings.find(ALLOW_PLAINTEXT).orElse(false) && !isLoopback(settings, host)) {
      throw settings.error(
          "http.host is not loopback, so tokens would cross a network in the clear; set http.tls,"
              + " or http.allowPlaintext if a proxy ends TLS");
    }
    return new HttpSettings(
        host,
        settings.find(PORT).orElse(defaultPort),
        new TokenFile(settings.get(TOKENS)),
        tls
            ? new HttpSettings.Certified(settings.get(TLS_CERTIFICATE), settings.get(TLS_KEY))
            : null,
        settings.find(MAX_BODY_BYTES).orElse(HttpSettings.DEFAULT_MAX_BODY_BYTES));
  }

  private static boolean isLoopback(Settings settings, String host) {
    try {
      return !host.isEmpty()
          && Arrays.stream(InetAddress.getAllByName(host)).allMatch(InetAddress::isLoopbackAddress);
    } catch (UnknownHostException e) {
      throw settings.error("http.host names the unknown host " + host);
    }
  }
}
