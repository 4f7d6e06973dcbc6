package io.zeph.cli.internal.controller;

import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.cli.internal.http.Access;
import io.zeph.cli.internal.http.ApiClient;
import io.zeph.cli.internal.http.ApiRole;
import io.zeph.cli.internal.http.Call;
import io.zeph.cli.internal.http.Route;
import io.zeph.controller.ProtocolParty;
import io.zeph.shared.ZephException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.UUID;

/** Both ends of the download of a ledger. */
final class BackupRoute {
  private static final String PATH = "/v1/backups";

  private BackupRoute() {}

  static Route of(ProtocolParty party, Path dataDir) {
    return Route.post(
        PATH, Access.to(ApiRole.ADMIN).byTokenOnly(), call -> backUp(call, party, dataDir));
  }

  static void download(ApiClient daemon, Path file) throws IOException {
    SmallFiles.requireAbsent(file);
    try (InputStream ledger = daemon.open("POST", PATH, null)) {
      SmallFiles.replace(file, ledger, SmallFiles.Readers.OWNER);
    }
  }

  /** The caller gets the bytes and names no path, so a token cannot write to this machine. */
  private static void backUp(Call call, ProtocolParty party, Path dataDir) {
    Path copy = dataDir.resolve("backup-" + UUID.randomUUID() + ".tmp");
    party.backUp(copy);
    try {
      call.replyStream(
          "application/octet-stream",
          Files.newInputStream(copy, StandardOpenOption.DELETE_ON_CLOSE));
    } catch (IOException e) {
      throw new ZephException("cannot read the backup: " + SmallFiles.describe(e), e);
    }
  }
}
