package io.zeph.controller.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.Enrolment;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.shared.internal.plan.Window;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a fresh deployment. */
abstract class HostFixture {
  static final Window FIRST = Deployment.hour(0);
  static final Window SECOND = Deployment.hour(1);
  static final Window THIRD = Deployment.hour(2);
  static final Window FIRST_DAY = new Window(Deployment.START, Deployment.START + Deployment.DAY);
  static final Instant NEXT_YEAR = Deployment.at(365 * Deployment.DAY);

  @TempDir Path folder;
  Deployment zeph;

  @BeforeEach
  void openDeployment() {
    zeph = new Deployment(folder.resolve("data"));
  }

  @AfterEach
  void closeDeployment() {
    zeph.close();
  }

  /** Owners who allow hourly totals of {@code use} and {@code heat} over three or more. */
  List<String> homes(int count) {
    return zeph.enrol("home", count, Deployment.policy(Deployment.AGGREGATE, "use", "heat"));
  }

  List<String> homes(int count, String option) {
    return zeph.enrol("home", count, Deployment.policy("{option: " + option + "}"));
  }

  /** The last stream is a second one of the first owner. */
  List<String> homesAndAShed(int count) {
    List<String> streams = new ArrayList<>(homes(count));
    Enrolment shed =
        Enrolment.of("home0", "shed", "Meter").withPolicy(Deployment.policy(Deployment.AGGREGATE));
    streams.addAll(zeph.enrol(List.of(shed)));
    return streams;
  }

  PublicKeys freshKeys() {
    return PrivateKeys.generate(zeph.random).publicKeys();
  }

  static void assertRefused(Sent sent, String code) {
    assertThat(sent.tokens()).isEmpty();
    assertThat(sent.verdicts()).containsOnly(code);
  }
}
