package io.zeph.cli.internal.identity;

import static io.zeph.cli.internal.daemon.Ran.zeph;

import io.zeph.cli.internal.config.Settings;
import io.zeph.cli.internal.daemon.Daemon;
import io.zeph.cli.internal.daemon.Ran;
import io.zeph.cli.internal.oidc.SigningProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Map;

/** The issuer service on its sample configuration, with a provider and a clock that can skip. */
public final class RunningIssuer implements AutoCloseable {
  public final SigningProvider provider = new SigningProvider();
  public final Path tokenFile;
  public final String url;

  private final Daemon daemon = new Daemon();
  private volatile Duration ahead = Duration.ZERO;

  /** Serves the issuer in {@code folder/issuer}. Owners are named by the claim {@code name}. */
  public RunningIssuer(Path folder) throws IOException {
    tokenFile = createToken(folder, "enrol").into(folder.resolve("issuer.token"));
    Settings settings =
        Settings.load(
            Files.copy(Path.of("../../deploy/config/issuer.yaml"), folder.resolve("issuer.yaml")),
            "T",
            Map.of(
                "T_HTTP_PORT", "0",
                "T_OIDC_ISSUER", provider.issuer().toString(),
                "T_OIDC_AUDIENCES", "page, shop",
                "T_OIDC_OWNER_CLAIM", "name"),
            IssuerDaemon.KEYS);
    Clock clock =
        new Clock() {
          @Override
          public Instant instant() {
            return Instant.now().plus(ahead);
          }

          @Override
          public ZoneId getZone() {
            return ZoneOffset.UTC;
          }

          @Override
          public Clock withZone(ZoneId zone) {
            throw new UnsupportedOperationException();
          }
        };
    url = IssuerDaemon.start(daemon, settings, clock).url();
  }

  static Ran createToken(Path folder, String role) {
    Path tokens = folder.resolve("issuer/tokens.json");
    return zeph("token", "create", "--file", tokens, "--name", role, "--role", role);
  }

  public String idToken(String subject, String name, String nonce) {
    return provider.sign(
        provider.claims(subject, "shop").claim("name", name).claim("nonce", nonce));
  }

  void skipTo(Duration fromNow) {
    ahead = fromNow;
  }

  @Override
  public void close() {
    daemon.close();
    provider.close();
  }
}
