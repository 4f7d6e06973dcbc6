package io.zeph.tests.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.zeph.controller.ControllerConfig;
import io.zeph.controller.ControllerKeyStore;
import io.zeph.controller.FleetControl;
import io.zeph.controller.OwnerInfo;
import io.zeph.controller.PostgresConfig;
import io.zeph.controller.PrivacyController;
import io.zeph.party.internal.ledger.LocalPostgres;
import io.zeph.party.internal.ledger.PostgresSettings;
import io.zeph.shared.UnavailableException;
import io.zeph.shared.ZephException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Two parties on one ledger in PostgreSQL. deploy/check/failover.py kills and pauses processes. */
class StandbyTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path folder;

  @Test
  void standby_takesOver_survivesALostSession_andBeginsNoNewLedger() {
    PostgresSettings ledger = LocalPostgres.get().newSchema();
    PostgresConfig database =
        PostgresConfig.builder(ledger.url())
            .user(LocalPostgres.USER)
            .password(LocalPostgres.PASSWORD)
            .schema(ledger.schema())
            .build();
    try (Site site = new Site(folder.resolve("site"), BROKER.servers())) {
      site.transformer();
      ControllerConfig config =
          site.controllerConfig()
              .ledger(database)
              .keyStore(ControllerKeyStore.keyFile(folder.resolve("shared.key")))
              .build();
      PrivacyController first = site.own(PrivacyController.open(config));
      PrivacyController second = site.own(PrivacyController.open(config));
      FleetControl fleet = second.fleet();
      first.createOwner("ann");

      assertThat(second.health().isStandby()).isTrue();
      assertThatThrownBy(second::owners)
          .isInstanceOf(UnavailableException.class)
          .hasMessageContaining("is a standby");

      first.close();
      Site.until(() -> second.health().isReady());
      assertThat(fleet.owners("", 9)).extracting(OwnerInfo::name).containsExactly("ann");

      String endSession =
          "SELECT pg_terminate_backend(pid, 5000) FROM pg_locks WHERE locktype = 'advisory'";
      LocalPostgres.sql(ledger, endSession);
      await()
          .ignoreExceptionsInstanceOf(ZephException.class)
          .until(() -> fleet.addOwners(List.of("bob")).size() == 1);
      assertThat(second.owners()).extracting(OwnerInfo::name).containsExactly("ann", "bob");

      LocalPostgres.sql(
          ledger, "ALTER SCHEMA " + ledger.schema() + " RENAME TO lost; " + endSession);
      Site.until(() -> String.valueOf(second.health().problem()).contains("is gone"));
    }
  }
}
