package io.zeph.cli.internal.history;

import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.cli.internal.http.ApiClient;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.reader.HistoryTransport;
import io.zeph.reader.internal.ReaderSession;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.message.Topics;
import java.net.URI;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that name a running server, and the certificates by which to know it. */
public final class ServerOptions {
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

  /** A session over HTTP. An error names the command whose help lists a missing option. */
  public ReaderSession connect(String command, @Nullable Path authorities, Settings reader) {
    URI url = URI.create(ApiClient.checked(required(command, "--server", server)));
    return new ReaderSession(
        reader.of(
            new Topics(deployment),
            issuer(command),
            SmallFiles.parse(required(command, "--service", service), Pem::decodeCertificate)),
        HistoryTransport.http(
            ApiClient.http(authorities),
            url,
            SmallFiles.read(required(command, "--server-token-file", serverToken)).strip()));
  }

  /** Completes a reader's settings. */
  public interface Settings {
    ReaderSession.Settings of(Topics topics, Trust issuer, Bytes service);
  }

  public Trust issuer(String command) {
    return SmallFiles.parse(
        required(command, "--issuer", issuer), pem -> Trust.of(Pem.decodeCertificate(pem)));
  }

  static <T> T required(String command, String option, @Nullable T value) {
    if (value == null) {
      throw new InvalidInputException(
          "this needs " + option + " (see zeph " + command + " --help)");
    }
    return value;
  }
}
