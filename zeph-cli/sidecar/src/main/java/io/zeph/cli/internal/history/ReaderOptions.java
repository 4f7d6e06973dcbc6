package io.zeph.cli.internal.history;

import io.zeph.cli.internal.config.KeyFile;
import io.zeph.cli.internal.terminal.Cleanup;
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.controller.StreamInfo;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.reader.HistoryTransport;
import io.zeph.reader.internal.ReaderSession;
import io.zeph.reader.internal.StreamReader;
import io.zeph.reader.internal.TrustState;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.history.ReaderText;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.revocation.RevocationFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Clock;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that say who reads, and from which deployment. */
final class ReaderOptions {
  private static final String COMMAND = "history";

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
      description =
          "With --key, the owner to verify against, and to pin. Without, the owner at --url.")
  @Nullable String owner;

  @Option(
      names = "--revocations",
      paramLabel = "FILE",
      order = 115,
      description = "The issuer's revocation list, beside those that the server sends.")
  @Nullable Path revocations;

  @Mixin ServerOptions server = new ServerOptions();

  @Mixin ControllerOptions controller = new ControllerOptions();

  /** A session, and the way to open a stream in it, under all its grants or those of one view. */
  record Open(ReaderSession session, BiFunction<String, Optional<String>, StreamReader> streams) {}

  Open open(Terminal terminal, ReplayFolders folders, Cleanup cleanup) {
    // An owner needs no key of its own: its controller makes out a pass to a new one.
    PrivateKeys keys =
        key == null
            ? PrivateKeys.generate(new SecureRandom())
            : PrivateKeys.fromSeed(KeyFile.read(key));
    HistoryBodies.Reader reader = new HistoryBodies.Reader(ReaderText.formatKey(keys.publicKeys()));
    Optional<ReplayFolders.Running> local = controller.start(folders, cleanup);
    ServerOptions.Settings settings =
        (topics, issuer, service) ->
            new ReaderSession.Settings(
                topics,
                keys,
                withList(issuer),
                service,
                owner,
                Clock.systemUTC(),
                memory(terminal));
    ReaderSession session =
        local
            .map(found -> locally(found, settings, cleanup))
            .orElseGet(() -> remotely(terminal, settings));
    if (key != null) {
      return new Open(
          session,
          (stream, view) -> session.open(stream, view.orElse(null), ownerOf(stream, local)));
    }
    UnaryOperator<String> passes =
        stream ->
            local.isPresent()
                ? local.get().controller().history().pass(stream, reader.key())
                : controller
                    .call(
                        terminal,
                        Operation.PASS,
                        ServerOptions.required(COMMAND, "--owner or --key", owner),
                        stream,
                        reader)
                    .path("pass")
                    .asText();
    return new Open(session, (stream, view) -> session.openWithPass(passes.apply(stream)));
  }

  private ReaderSession locally(
      ReplayFolders.Running local, ServerOptions.Settings reader, Cleanup cleanup) {

    return new ReaderSession(
        reader.of(
            new Topics(local.name()),
            Trust.of(Pem.decodeCertificate(local.issuerCertificate())),
            Pem.decodeCertificate(local.serviceCertificate())),
        cleanup.add(HistoryTransport.kafka(local.name(), local.kafka())));
  }

  private ReaderSession remotely(Terminal terminal, ServerOptions.Settings reader) {
    ServerOptions.required(COMMAND, "--data-dir or --server", server.server);
    return server.connect(COMMAND, controller.endpoint.authorities(terminal), reader);
  }

  /** In a replay's folder, the controller itself says who owns a stream. */
  private @Nullable String ownerOf(String stream, Optional<ReplayFolders.Running> local) {
    return owner != null
        ? owner
        : local
            .flatMap(found -> found.controller().stream(stream))
            .map(StreamInfo::owner)
            .orElse(null);
  }

  /** A grantee keeps trusted owners and revocations beside its key. An owner needs no such file. */
  private TrustState memory(Terminal terminal) {
    if (key == null || controller.dataDir != null) {
      return new TrustState(null);
    }
    Path folder = Path.of(key + ".trust");
    if (Files.exists(folder)
        || Files.isWritable(Objects.requireNonNull(key.toAbsolutePath().getParent()))) {
      return new TrustState(folder);
    }
    terminal.warn("cannot create " + folder + ", so owners and revocations are not remembered");
    return new TrustState(null);
  }

  private Trust withList(Trust pinned) {
    try {
      return revocations == null
          ? pinned
          : pinned.withRevocations(RevocationFile.read(revocations));
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException(revocations + ": " + e.getMessage());
    }
  }
}
