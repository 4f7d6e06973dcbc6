package io.zeph.benchmarks.trustees;

import io.zeph.cli.internal.deployment.DeploymentFolder;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.party.internal.keys.FileKeyStore;
import io.zeph.party.internal.runtime.PartySettings;
import io.zeph.shared.internal.message.Topics;
import java.nio.file.Path;

/** Settings for controllers and trustees that a benchmark drives without their Kafka shells. */
final class BareHosts {
  static final String KEY_FILE = "ledger.key";

  private BareHosts() {}

  /** The key store is the one in a ledger's directory. */
  static PartySettings settings(DeploymentFolder folder, Path directory) {
    return PartySettings.of(
        new Topics(folder.name()),
        Trust.of(Pem.decodeCertificate(folder.issuerCertificate())),
        Pem.decodeCertificate(folder.serviceCertificate()),
        new FileKeyStore(directory.resolve(KEY_FILE)));
  }
}
