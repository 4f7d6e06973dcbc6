package io.zeph.cli.internal.deployment;

import io.zeph.cli.internal.history.ReplayFolders;
import io.zeph.cli.internal.terminal.Cleanup;
import io.zeph.cli.internal.terminal.Terminal;
import java.nio.file.Path;

/** Starts a replay's folder as a {@link LocalDeployment}, and shows progress meanwhile. */
public record LocalReplayFolders(Terminal terminal) implements ReplayFolders {
  @Override
  public Running start(Path path, Cleanup cleanup) {
    DeploymentFolder folder = DeploymentFolder.open(path);
    terminal.progress().step("Starting the deployment");
    LocalDeployment deployment = cleanup.open(() -> LocalDeployment.start(folder));
    deployment.await(
        "the transformer to start", 1, () -> deployment.transformer().isReady() ? 1 : 0);
    terminal.progress().clear();
    return new Running(
        folder.name(),
        folder.issuerCertificate(),
        folder.serviceCertificate(),
        deployment.kafka(),
        deployment.controller());
  }
}
