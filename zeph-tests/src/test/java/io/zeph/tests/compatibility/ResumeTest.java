package io.zeph.tests.compatibility;

import static io.zeph.tests.compatibility.Story.minute;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.zeph.cli.internal.http.Access;
import io.zeph.cli.internal.http.ApiClient;
import io.zeph.cli.internal.http.ApiRole;
import io.zeph.cli.internal.http.ApiServer;
import io.zeph.cli.internal.http.HttpSettings;
import io.zeph.cli.internal.http.Route;
import io.zeph.cli.internal.http.TokenFile;
import io.zeph.controller.AuditTrail;
import io.zeph.controller.OwnerInfo;
import io.zeph.controller.PrivacyController;
import io.zeph.crypto.internal.Bytes;
import io.zeph.producer.ZephProducer;
import io.zeph.query.internal.sealed.QuerySource;
import io.zeph.server.Recipient;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.message.Period;
import io.zeph.server.internal.planner.Sources;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.tests.world.ControllerNode;
import io.zeph.tests.world.Device;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Today's code opens what was stored when the fixtures were made, and goes on to right results. */
class ResumeTest extends OnFixtures {
  static List<Path> snapshots() throws IOException {
    return Fixtures.COMMITTED.filesIn(Fixtures.COMMITTED.snapshots());
  }

  @ParameterizedTest
  @MethodSource("snapshots")
  void snapshot_resumed_endsEveryWindowOnceAndRight(Path file) throws IOException {
    resume(Snapshot.read(file));

    world.runUntil(minute(3) - 1);

    assertThat(Story.totals(world, "live")).containsExactly("15", "7");
    assertThat(Story.totals(world, "past")).containsExactly("10", "6");
    assertThat(Story.totals(world, "proved")).containsExactly("7", "7");
    assertThat(Story.totals(world, "noisy")).containsExactly("3", "budget_exhausted");
    assertThat(world.rows("doors"))
        .extracting(row -> row.path("door").asInt())
        .containsExactlyInAnyOrder(100, 101);
    Recipient recipient = Recipient.ofKeyFile(fixtures.recipientKey());
    assertThat(world.rows("sealed"))
        .map(
            row ->
                recipient
                    .open(Bytes.utf8(row.toString()).toArray())
                    .orElseThrow()
                    .fields()
                    .get("total"))
        .containsExactly(183L, 183L);
    assertThat(world.catalog().streamCount()).isEqualTo(6);
    assertThat(Diary.total(world)).isEqualTo(240);
    // A restarted controller may send tokens again whose plan has ended.
    assertThat(world.counted(ServerCounters.Event.RECORDS_REJECTED).keySet())
        .isSubsetOf("unknown_plan");
  }

  @ParameterizedTest
  @MethodSource("snapshots")
  void runningQuery_resumed_suppressesSmallCells_andCountsTheRest(Path file) throws IOException {
    suppresses = true;
    ControllerNode controller = resume(Snapshot.read(file));
    int before = world.rows("live").size();

    List<Device> devices = reportFourthMinute(controller);
    world.runUntil(minute(4) + 20_000);
    List<JsonNode> released =
        world.rows("live").stream().skip(before).filter(row -> !row.has("reason")).toList();
    assertThat(released)
        .isNotEmpty()
        .allMatch(row -> row.get("total").isNull() && row.has("suppressed"));

    report(devices, 4, 8);
    world.runUntil(minute(6) - 1);
    assertThat(Story.totals(world, "live")).element(4).isEqualTo("56");
  }

  @Test
  void runningQuery_feedsOthersFromTheUpgradeOn() throws IOException {
    resume(fixtures.lastSnapshot());
    world.runUntil(minute(2) + 20_000);

    CatalogEntry.Query live = world.catalog().query("live").orElseThrow();
    assertThat(
            new Sources(world.service(), world.catalog(), world.now()).covered(live).fromMillis())
        .isGreaterThan(live.fromMillis());
    QuerySource source = new QuerySource("SELECT total FROM live", Story.SCHEMA);
    world.send(new Command.Launch("id", "later", source, new Period(minute(2), minute(3))));
    world.runUntil(minute(4));

    assertThat(Story.totals(world, "later")).containsExactly(Story.totals(world, "live").get(2));
  }

  @Test
  void ledger_resumed_startsAuditTrailsFromWhatItHas() throws IOException {
    ControllerNode controller = resume(fixtures.lastSnapshot());
    String issuer = Files.readString(fixtures.deployment().resolve("issuer.key"));
    List<String> entries = new ArrayList<>();
    for (OwnerInfo owner : controller.host().inspect(world.now(), views -> views.owners())) {
      String export =
          controller.host().change(world.now(), registry -> registry.auditTrail(owner.name()));
      entries.addAll(AuditTrail.verify(export, issuer, null).entries());
    }

    assertThat(entries)
        .filteredOn(line -> line.contains("\"enrolled\""))
        .hasSize(6)
        .allMatch(line -> line.contains("\"reconstructed\":true"));
    assertThat(entries)
        .anyMatch(line -> line.contains("\"grant_made\""))
        .anyMatch(line -> line.contains("\"query\":\"live\""));
  }

  @Test
  void ledger_resumed_stillRefusesWhatItHadReleased() throws IOException {
    resume(fixtures.lastSnapshot());
    world.runUntil(minute(2) + 20_000);
    world.submit(id -> new Command.Terminate("stop", "live"));

    Story.requestLaunch(world, "again", "SUM(level) AS total" + Story.MINUTES + Story.FIRST_TWO);
    world.runUntil(minute(4));

    assertThat(Story.totals(world, "again")).containsExactly("interval_spent", "interval_spent");
  }

  @Test
  void producerState_reopened_sendsItsOutboxAndContinuesTheChain() throws IOException {
    ControllerNode controller = resume(fixtures.lastSnapshot());
    Story.requestLaunch(
        world,
        "tilts",
        "SUM(tilt) AS total" + Story.MINUTES + " WITH (START_TIME = '2025-03-01 12:03')");
    reportFourthMinute(controller);

    try (ZephProducer producer = OfflineDevice.open(fixtures, OfflineDevice.into(world))) {
      producer.send(Instant.ofEpochMilli(minute(3) + 45_000), Map.of("level", 16));
      producer.advanceTo(Instant.ofEpochMilli(minute(4)));
      producer.flush().join();
    }
    world.runUntil(minute(5) - 1);

    assertThat(Story.totals(world, "live")).element(3).isEqualTo("31");
    assertThat(Story.totals(world, "tilts")).containsExactly("8");
  }

  @Test
  void backup_restored_refusesEarlierWindowsAndReleasesLaterOnes() throws IOException {
    startTransformer(Snapshot.read(snapshots().get(0)), UnaryOperator.identity());
    PrivacyController.restore(fixtures.backup(), scratch.resolve("restored"));

    ControllerNode restored = startController(scratch.resolve("restored"));
    assertThat(restored.host().suspension()).isPresent();
    restored.host().confirmAll(world.now());
    reportFourthMinute(restored);
    world.runUntil(minute(5) - 1);

    assertThat(Story.totals(world, "live"))
        .containsExactly("15", "before_restore", "records_missing", "7");
  }

  @Test
  void tokenFile_opened_admitsItsToken() throws IOException {
    HttpSettings settings = HttpSettings.loopback(0, new TokenFile(fixtures.tokenFile()));
    Route guarded =
        Route.get("/guarded", Access.to(ApiRole.READ), call -> call.reply(Map.of("answer", 42)));

    try (ApiServer server =
        ApiServer.start(settings, List.of(guarded), new SimpleMeterRegistry())) {
      ApiClient client =
          new ApiClient(server.url(), Files.readString(fixtures.token()).strip(), null);

      assertThat(client.get("/guarded").path("answer").asInt()).isEqualTo(42);
    }
  }

  /** New devices for s0 to s2, with the master secrets that the ledger holds. */
  private List<Device> reportFourthMinute(ControllerNode controller) {
    world.runUntil(minute(3));
    List<Device> devices =
        Stream.of("s0", "s1", "s2")
            .map(
                stream ->
                    controller.host().change(world.now(), registry -> registry.credentials(stream)))
            .map(credentials -> world.deviceFor(credentials, controller))
            .toList();
    report(devices, 3, 1);
    return devices;
  }

  /** A tick has room for four readings, and a minute has two ticks. */
  private void report(List<Device> devices, int minute, int readings) {
    world.runUntil(minute(minute + 1));
    for (int i = 0; i < devices.size(); i++) {
      for (int reading = 0; reading < readings; reading++) {
        devices.get(i).read(minute(minute) + reading / 4 * 30_000L, Map.of("level", 1 << i));
      }
      devices.get(i).advance(minute(minute + 1)).upload();
    }
  }
}
