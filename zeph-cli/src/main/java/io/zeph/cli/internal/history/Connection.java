package io.zeph.cli.internal.history;

import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.cli.internal.deployment.DeploymentFolder;
import io.zeph.cli.internal.deployment.LocalDeployment;
import io.zeph.cli.internal.http.ApiClient;
import io.zeph.cli.internal.identity.KeyFile;
import io.zeph.cli.internal.terminal.Cleanup;
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.reader.HistoryTransport;
import io.zeph.reader.internal.Session;
import io.zeph.reader.internal.StreamReader;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.history.ReaderText;
import io.zeph.shared.internal.message.Topics;
import java.net.URI;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Clock;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that say who reads, and from which deployment. */
final class Connection {
  @Option(
      names = "--key",
      paramLabel = "FILE",
      order = 90,
      description = "Read as the grantee who holds this key. Default: as the owner.")
  @Nullable Path key;

  @Option(
      names = "--owner",
      paramLabel = "ID",
      order = 91,
      description = "With --key, believe only this owner's grants. Without, the owner at --url.")
  @Nullable String owner;

  @Option(
      names = "--server",
      paramLabel = "URL",
      order = 110,
      description = "Any instance of the server.")
  @Nullable String server;

  @Option(
      names = "--server-token-file",
      paramLabel = "FILE",
      order = 111,
      description = "A file that holds a token of the server with the role history.")
  @Nullable Path serverToken;

  @Option(
      names = "--issuer",
      paramLabel = "FILE",
      order = 112,
      description = "The issuer's certificate.")
  @Nullable Path issuer;

  @Option(
      names = "--service",
      paramLabel = "FILE",
      order = 113,
      description = "The service's certificate.")
  @Nullable Path service;

  @Option(names = "--deployment", paramLabel = "NAME", order = 114, description = "Default: zeph.")
  String deployment = Topics.DEFAULT_DEPLOYMENT;

  @Mixin Site site = new Site();

  /** A session, and the way to open a stream in it, under all its grants or those of one view. */
  record Open(Session session, BiFunction<String, Optional<String>, StreamReader> streams) {}

  Open open(Terminal terminal, Cleanup cleanup) {
    // An owner needs no key of its own: its controller makes out a pass to a new one.
    PrivateKeys keys =
        key == null
            ? PrivateKeys.generate(new SecureRandom())
            : PrivateKeys.fromSeed(KeyFile.read(key));
    HistoryBodies.Reader reader = new HistoryBodies.Reader(ReaderText.formatKey(keys.publicKeys()));
    Optional<LocalDeployment> local = site.start(terminal, cleanup);
    Session session =
        local.map(found -> locally(found, keys, cleanup)).orElseGet(() -> remotely(terminal, keys));
    if (key != null) {
      return new Open(session, (stream, view) -> session.open(stream, view.orElse(null)));
    }
    UnaryOperator<String> passes =
        stream ->
            local.isPresent()
                ? local.get().controller().history().pass(stream, reader.key())
                : site.call(
                        terminal,
                        Operation.PASS,
                        required("--owner or --key", owner),
                        stream,
                        reader)
                    .path("pass")
                    .asText();
    return new Open(session, (stream, view) -> session.openWithPass(passes.apply(stream)));
  }

  private Session locally(LocalDeployment local, PrivateKeys keys, Cleanup cleanup) {
    DeploymentFolder folder = local.folder();
    return new Session(
        settings(
            folder.name(),
            keys,
            Trust.of(Pem.decodeCertificate(folder.issuerCertificate())),
            Pem.decodeCertificate(folder.serviceCertificate())),
        cleanup.add(HistoryTransport.kafka(folder.name(), local.kafka())));
  }

  private Session remotely(Terminal terminal, PrivateKeys keys) {
    URI url = URI.create(ApiClient.checked(required("--data-dir or --server", server)));
    return new Session(
        settings(
            deployment,
            keys,
            SmallFiles.parse(
                required("--issuer", issuer), pem -> Trust.of(Pem.decodeCertificate(pem))),
            SmallFiles.parse(required("--service", service), Pem::decodeCertificate)),
        HistoryTransport.http(
            ApiClient.http(site.controller.authorities(terminal)),
            url,
            SmallFiles.read(required("--server-token-file", serverToken)).strip()));
  }

  private Session.Settings settings(
      String name, PrivateKeys keys, Trust pinned, Bytes certificate) {
    return new Session.Settings(
        new Topics(name), keys, pinned, certificate, owner, Clock.systemUTC());
  }

  private static <T> T required(String option, @Nullable T value) {
    if (value == null) {
      throw new InvalidInputException("this needs " + option + " (see zeph history --help)");
    }
    return value;
  }
}
