package io.zeph.cli.internal.identity;

import io.zeph.cli.internal.history.ServerOptions;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.RevocationList;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.reader.internal.ReaderSession;
import io.zeph.reader.internal.TrustState;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.revocation.RevocationFile;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Hands a revocation list to a server over the history API, so the issuer needs only that role. */
record RevocationUpload(ServerOptions server, @Nullable Path authorities) {
  private static final String COMMAND = "issuer publish";
  private static final Duration PAUSE = Duration.ofMillis(200);
  private static final Duration TIMEOUT = Duration.ofSeconds(60);

  /** Returns once the transformer has stored the file's lists, or later ones. */
  void send(Path file) {
    List<RevocationList> lists;
    try {
      Trust issuer = server.issuer(COMMAND);
      lists = Pem.decodeCrls(RevocationFile.read(file)).stream().map(issuer::read).toList();
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException(file + ": " + e.getMessage());
    }
    PrivateKeys keys = PrivateKeys.generate(new SecureRandom());
    ReaderSession session =
        server.connect(
            COMMAND,
            authorities,
            (topics, issuer, service) ->
                new ReaderSession.Settings(
                    topics, keys, issuer, service, null, Clock.systemUTC(), new TrustState(null)));
    for (RevocationList list : lists) {
      for (long start = System.nanoTime();
          !session.publish(list);
          LockSupport.parkNanos(PAUSE.toNanos())) {
        if (System.nanoTime() - start > TIMEOUT.toNanos()) {
          throw new ZephException("the transformer has not stored the list; run this again");
        }
      }
    }
  }
}
