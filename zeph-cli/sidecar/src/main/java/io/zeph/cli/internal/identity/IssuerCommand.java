package io.zeph.cli.internal.identity;

import io.zeph.cli.internal.config.ConfigOption;
import io.zeph.cli.internal.config.Settings;
import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.cli.internal.daemon.Daemon;
import io.zeph.cli.internal.history.ServerOptions;
import io.zeph.cli.internal.http.EndpointOptions;
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.shared.InvalidInputException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code zeph issuer}. */
@Command(name = "issuer", description = "Run the authority that certifies owners and services.")
public final class IssuerCommand {
  static final int MAX_DAYS = 36_500;
  private static final int DAYS = 365;

  private final Terminal terminal;

  public IssuerCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  static final class Common {
    @Option(
        names = "--dir",
        required = true,
        paramLabel = "DIR",
        description = "The issuer's folder.")
    Path folder = Path.of("");

    @Option(
        names = "--days",
        paramLabel = "N",
        description = "How long the result is valid. Default: 365, or 3650 for a new issuer.")
    @Nullable Integer days;

    Duration life(int fallback) {
      int count = Objects.requireNonNullElse(days, fallback);
      if (count < 1 || count > MAX_DAYS) {
        throw new InvalidInputException("--days must be from 1 to " + MAX_DAYS);
      }
      return Duration.ofDays(count);
    }

    IssuerFolder open() {
      return IssuerFolder.open(folder, Clock.systemUTC(), new SecureRandom());
    }
  }

  @Command(description = "Create DIR/issuer.key, and issuer.crt and issuer.crl for others to pin.")
  void create(
      @Mixin Common common,
      @Option(
              names = "--name",
              required = true,
              paramLabel = "NAME",
              description = "The issuer's name.")
          String name) {
    try (IssuerFolder issuer =
        IssuerFolder.create(
            common.folder, name, common.life(10 * DAYS), Clock.systemUTC(), new SecureRandom())) {
      issuer.publishRevocations(Duration.ofDays(DAYS));
    }
    terminal
        .progress()
        .note("Created the issuer. Others pin " + common.folder.resolve("issuer.crt"));
  }

  @Command(description = "Print the certificate for a request, if it has this role and name.")
  void issue(
      @Mixin Common common,
      @Mixin SubjectOptions subject,
      @Option(
              names = "--replaces",
              paramLabel = "CERTIFICATE",
              description =
                  "For an owner who moves: its present certificate, which stays valid until it is"
                      + " revoked.")
          @Nullable Path present,
      @Parameters(paramLabel = "REQUEST", description = "A PKCS#10 request in PEM.") Path request) {
    PublicKeys replaced = present == null ? null : IssuerFolder.readCertificate(present).keys();
    try (IssuerFolder issuer = common.open()) {
      print(
          SmallFiles.parse(
              request,
              pem -> issuer.issue(pem, subject.role, subject.name, common.life(DAYS), replaced)));
    }
  }

  @Command(
      description = "Print a certificate for each request in a file. A repeat makes none twice.")
  void batch(
      @Mixin Common common,
      @Option(
              names = "--role",
              required = true,
              paramLabel = "ROLE",
              description = "Of them all, such as owner or device.")
          Role role,
      @Parameters(
              paramLabel = "FILE",
              description = "JSON lines, each with a name and a request in PEM.")
          Path file) {
    try (IssuerFolder issuer = common.open()) {
      new RequestFile(issuer, role, common.life(DAYS), terminal).sign(file);
    }
  }

  @Command(
      description =
          "Run the service that signs owners up, renews them, and publishes revocation lists.")
  void serve(@Mixin ConfigOption config) {
    Settings settings = config.load(terminal, IssuerDaemon.PREFIX, IssuerDaemon.KEYS);
    Daemon.run(
        "issuer",
        terminal,
        daemon -> IssuerDaemon.start(daemon, settings, Clock.systemUTC()).url());
  }

  @Command(description = "Print a new certificate for the same name and keys.")
  void renew(
      @Mixin Common common,
      @Parameters(paramLabel = "CERTIFICATE", description = "One that this issuer made.")
          Path certificate) {
    try (IssuerFolder issuer = common.open()) {
      print(
          SmallFiles.parse(
              certificate,
              pem -> issuer.renew(IssuerFolder.parseCertificate(pem), common.life(DAYS))));
    }
  }

  @Command(description = "Revoke all of a party's certificates, and write DIR/issuer.crl anew.")
  void revoke(
      @Mixin Common common,
      @Mixin SubjectOptions subject,
      @Option(
              names = "--keep",
              paramLabel = "CERTIFICATE",
              description =
                  "For an owner who has moved: its new certificate, whose keys stay valid.")
          @Nullable Path kept) {
    Duration life = common.life(DAYS);
    try (IssuerFolder issuer = common.open()) {
      int count =
          issuer.revoke(
              subject.role, subject.name, kept == null ? null : IssuerFolder.readCertificate(kept));
      issuer.publishRevocations(life);
      terminal
          .progress()
          .note(
              "Revoked %d certificate(s). Unless the service runs, publish %s, or hand it to any one daemon."
                  .formatted(count, issuer.revocationsFile()));
    }
  }

  @Command(
      description = "Write DIR/issuer.crl anew. A daemon that is given a list needs a current one.")
  void crl(@Mixin Common common) {
    try (IssuerFolder issuer = common.open()) {
      issuer.publishRevocations(common.life(DAYS));
      terminal.progress().note("Wrote " + issuer.revocationsFile());
    }
  }

  @Command(description = "Send a revocation list to every party and reader of a deployment.")
  void publish(
      @Mixin ServerOptions server,
      @Option(
              names = "--ca-file",
              paramLabel = "FILE",
              order = 120,
              description =
                  "PEM certificates to trust for TLS. Default: ZEPH_CA_FILE, or the JDK's.")
          @Nullable Path authorities,
      @Parameters(paramLabel = "LIST", description = "In PEM, such as DIR/issuer.crl.") Path file) {
    new RevocationUpload(server, EndpointOptions.authorities(terminal, authorities)).send(file);
    terminal.progress().note("The deployment has stored the list.");
  }

  @Command(
      description = "Run the set-ups that a schema's proved functions need. Default: 3650 days.")
  void setup(@Mixin Common common, @Mixin IssuerSetup setup) {
    try (IssuerFolder issuer = common.open()) {
      setup.run(issuer, common.folder, common.life(IssuerSetup.DAYS), terminal);
    }
  }

  private void print(Bytes certificate) {
    terminal.out().print(Pem.encodeCertificate(certificate));
  }
}
