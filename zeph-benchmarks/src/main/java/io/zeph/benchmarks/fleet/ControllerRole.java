package io.zeph.benchmarks.fleet;

import io.zeph.cli.internal.deployment.DeploymentFolder;
import io.zeph.controller.ControllerConfig;
import io.zeph.controller.PrivacyController;
import java.time.Clock;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** A controller with the defaults of {@code zeph controller}. It also certifies its new owners. */
final class ControllerRole implements Host.Role {
  private final DeploymentFolder folder;
  private final PrivacyController controller;

  ControllerRole(String name, DeploymentFolder folder, String brokers, Clock clock) {
    this.folder = folder;
    controller =
        PrivacyController.open(
            ControllerConfig.builder()
                .bootstrapServers(brokers)
                .dataDirectory(folder.path().resolve(name))
                .issuerCertificate(folder.issuerCertificate())
                .serviceCertificate(folder.serviceCertificate())
                .clock(clock)
                .build());
    controller.registerSchema("schema", Meters.SCHEMA_YAML);
  }

  @Override
  public String answer(String command, long... arguments) {
    List<String> homes = Arrays.stream(arguments).mapToObj(Meters::nameOf).toList();
    switch (command) {
      case "enrol" -> {
        controller.installCertificates(folder.certify(controller.createOwners(homes)));
        return String.join(
            " ", controller.enrolAll(homes.stream().map(Meters::enrolment).toList()).values());
      }
      case "erase" -> {
        homes.forEach(controller::eraseOwner);
        return "";
      }
      default -> {
        return Objects.requireNonNull(controller.counters().events().get(command)).toString();
      }
    }
  }

  @Override
  public void close() {
    controller.close();
  }
}
