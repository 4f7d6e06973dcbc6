package io.zeph.cli.internal.history;

import io.zeph.cli.internal.terminal.Cleanup;
import io.zeph.controller.PrivacyController;
import java.nio.file.Path;
import java.util.Map;

/**
 * Starts the deployment that {@code zeph replay} kept in a folder. That takes a broker and a
 * transformer, which only the full archive has, so each archive's main class supplies this.
 */
@FunctionalInterface
public interface ReplayFolders {
  /** Returns once the deployment answers. It runs until {@code cleanup} is closed. */
  Running start(Path folder, Cleanup cleanup);

  /**
   * What history's commands need of that deployment.
   *
   * @param issuerCertificate in PEM, like {@code serviceCertificate}
   * @param kafka a client's settings for its broker
   */
  record Running(
      String name,
      String issuerCertificate,
      String serviceCertificate,
      Map<String, Object> kafka,
      PrivacyController controller) {}
}
