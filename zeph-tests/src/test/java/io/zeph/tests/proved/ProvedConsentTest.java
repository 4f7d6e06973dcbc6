package io.zeph.tests.proved;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.internal.LedgerFiles;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.stream.StreamAuth;
import io.zeph.query.internal.sql.Binder;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.query.internal.sql.Sql;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.message.RequestBatch;
import io.zeph.shared.internal.message.SealedBatch;
import io.zeph.shared.internal.message.SensorBatch;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.PolicyCheck;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.policyfile.PolicyParser;
import io.zeph.shared.internal.proved.BatchCipher;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.tests.world.ControllerNode;
import io.zeph.tests.world.Logs;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A service that wants to learn more than the owner has approved. */
class ProvedConsentTest extends ProvedFleet {
  private static final Long[] READINGS = {3L, 0L, 7L, 2L};

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          billing  | lenient(wh) | 4 |                            | function_not_approved
          billing  | bill(wh)    | 8 |                            | function_not_approved
          own      | bill(wh)    | 4 |                            | function_not_approved
          eastern  | bill(wh)    | 4 |                            | function_not_approved
          billing  | SUM(wh)     | 4 |                            | only_proved
          billing  | bill(wh)    | 4 | {price: [10, 10, 25, 26]}  | parameters_not_approved
          billing  | bill(wh)    | 4 | winter                     | parameters_not_approved
          flexible | lenient(wh) | 4 | {price: [10, 10, 10, 11]}  | parameters_not_approved
          """)
  void queryBeyondTheApproval_isRefused(
      String option, String call, int minutes, String parameters, String code) {
    home("a", option);
    CatalogEntry.Outcome outcome =
        world.launch(
            "CREATE STREAM q AS SELECT %s FROM Meter WINDOW TUMBLING (SIZE %d MINUTES) GROUP BY STREAM_ID%s"
                .formatted(
                    call,
                    minutes,
                    parameters == null ? "" : " WITH (PARAMETERS = '" + parameters + "')"));

    assertThat(outcome.verdict()).isEqualTo(CatalogEntry.Verdict.REFUSED);
    assertThat(outcome.message()).contains(code);
  }

  @Test
  void freeParameters_besideAPublicAttribute_areRefused() {
    Schema schema =
        SchemaParser.parse(
            "s",
            """
            name: Meter
            tick: 1m
            maxEventsPerTick: 1
            streamAttributes:
              - {name: wh, type: integer, min: 0, max: 9}
              - {name: heat, type: integer, min: 0, max: 9}
            functions:
              - name: bill
                reads: [wh, heat]
                source: output bill = zip(wh, heat).map((x, y) -> x * y).sum()
            streamPolicyOptions:
              - {name: flexible, option: proved, function: bill, window: [4m], leastTicks: 2}
              - {name: open, option: public}
            """);
    OutputMap map =
        ((BoundQuery)
                Binder.bind(
                    Sql.parseQuery("q", "SELECT bill(wh, heat)" + EACH_WINDOW), List.of(schema)))
            .outputMap();
    String flexible =
        "{option: flexible, function: " + schema.functions().get(0).hash().hex() + "}";

    assertThat(
            Stream.of(flexible, "open")
                .map(heat -> "privacyPolicy: {wh: %s, heat: %s}".formatted(flexible, heat))
                .map(text -> PolicyParser.parse("p", text, schema).policy())
                .map(policy -> PolicyCheck.of(map, "service", Protocol.PROVED, policy).refused()))
        .containsExactly(null, Refusal.PARAMETERS_NOT_APPROVED);
  }

  @Test
  void classThatMissingReadingsLeaveTooSmall_isRefused_andSpendsNothing() {
    TestSensor sensor = home("a", "flexible");
    world.runUntil(START + WINDOW);
    sensor.send(START, 3L, null, 7L, 2L);
    launch(LENIENT + FIRST_WINDOW);
    finish(1);
    assertThat(outcomes("q")).containsExactly("parameters_not_approved");
    assertThat(answers()).isEmpty();

    launch(
        LENIENT.replace("STREAM q", "STREAM flat")
            + FIRST_WINDOW
            + " WITH (PARAMETERS = '{price: [2, 2, 2, 2]}')");
    finish(1);
    assertThat(outcomes("flat")).containsExactly("" + 2 * (12 + 500));
  }

  @Test
  void secondTariff_findsTheWindowSpent() {
    TestSensor sensor = home("a", "flexible");
    world.runUntil(START + WINDOW);
    sensor.send(START, READINGS);
    launch(LENIENT + FIRST_WINDOW);
    finish(1);
    launch(
        LENIENT.replace("STREAM q", "STREAM r")
            + FIRST_WINDOW
            + " WITH (PARAMETERS = '{price: [1, 2, 1, 2]}')");
    finish(1);

    assertThat(outcomes("q")).containsExactly("255");
    assertThat(outcomes("r")).containsExactly("interval_spent");
  }

  @Test
  void failedCheck_spendsTheWindowToo() {
    TestSensor sensor = home("a", "billing");
    world.runUntil(START + WINDOW);
    sensor.send(START, 3L, 0L, 950L, 2L);
    launch(BILLS + FIRST_WINDOW);
    finish(1);
    launch(BILLS.replace("STREAM q", "STREAM r") + FIRST_WINDOW);
    finish(1);

    assertThat(outcomes("q")).containsExactly("check_failed");
    assertThat(outcomes("r")).containsExactly("interval_spent");
  }

  /** Here both are computed at once, the failed check without any proving. */
  @Test
  void answer_leavesAtItsTime_whateverTheReadings() {
    TestSensor sensor = home("a", "billing");
    launch(BILLS);
    List<Long> delays = new ArrayList<>();
    for (long reading : new long[] {7, 950}) {
      long end = START + (delays.size() + 1) * WINDOW;
      world.runUntil(end);
      sensor.send(end - WINDOW, 3L, 0L, reading, 2L);
      world.settle();
      while (answers().size() == delays.size() && world.now() < end + MINUTE) {
        world.runUntil(world.now() + 10);
      }
      delays.add(world.now() - end);
    }

    assertThat(delays.get(0)).isEqualTo(delays.get(1)).isBetween(250L, 5000L);
  }

  @Test
  void crash_resendsTheSameProof() {
    startProving();
    world.jumpTo(world.now() + 2000);
    controller.step();
    controller.crash();
    controller.start();
    controller.step();

    assertThat(answers()).hasSize(2);
    assertThat(answers().get(1).value()).isEqualTo(answers().get(0).value());
    finish(1);
    assertThat(outcomes("q")).containsExactly("255");
  }

  @Test
  void restoredBackup_provesNoWindowAgain() {
    startProving();
    controller.host().backUp(folder.resolve("backup"));
    world.jumpTo(world.now() + 2000);
    controller.step();
    controller.crash();
    LedgerFiles.restore(folder.resolve("backup"), folder.resolve("restored"));
    ControllerNode restored =
        world.addController(LedgerFiles.open(folder.resolve("restored")), keyStore);
    restored.step();
    world.jumpTo(world.now() + 2000);
    restored.step();

    assertThat(answers()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void ownerWhoLeavesWhileTheProofIsMade_sendsNone(boolean erased) {
    startProving();
    controller
        .host()
        .apply(
            world.now(),
            registry -> {
              if (erased) {
                registry.erase("a");
              } else {
                registry.withdrawPolicy("a");
              }
            });
    finish(1);

    assertThat(answers()).isEmpty();
  }

  /**
   * The other window's batches are genuine, and would reveal its readings under this one's price.
   */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void requestWithOtherBatchesOrReadings_isRefused(boolean wholeBatches) {
    TestSensor sensor = home("a", "billing");
    launch(BILLS);
    world.runUntil(START + WINDOW);
    controller.crash();
    List<SealedBatch> earlier =
        sensor.sign(START - WINDOW, READINGS).stream()
            .peek(sensor::upload)
            .map(bytes -> SensorBatch.FORMAT.decodeTagged(bytes).batch())
            .toList();
    sensor.send(START, READINGS);
    world.settle();
    for (int partition = 0; partition < world.partitions(); partition++) {
      world
          .logs()
          .partition(world.topics().requests(), partition)
          .replaceAll(message -> swapped(message, earlier, wholeBatches));
    }
    controller.start();
    finish(1);

    assertThat(world.counted(ServerCounters.Event.STREAMS_EXCLUDED)).containsKey("invalid_batches");
    assertThat(answers()).isEmpty();
  }

  /**
   * A restored sensor repeats a header's terms. With one blinding, the commitments would differ by
   * the readings alone.
   */
  @Test
  void blinding_dependsOnTheReadings() {
    Credentials credentials = device("a", "billing").credentials();
    TestSensor sensor = new TestSensor(world, credentials);
    BatchCipher cipher = new BatchCipher(StreamAuth.create(credentials.master(), "a", 0));
    Set<Secret> blindings = new HashSet<>();
    for (long reading = 0; reading < 2; reading++) {
      sensor.counter = 0;
      sensor.previous = Bytes.EMPTY;
      SealedBatch batch =
          SensorBatch.FORMAT.decodeTagged(sensor.sign(START, reading, 5L).get(0)).batch();
      blindings.add(cipher.open(batch).orElseThrow().get(0).blinding());
    }

    assertThat(blindings).hasSize(2);
  }

  private void startProving() {
    TestSensor sensor = home("a", "billing");
    launch(BILLS);
    world.runUntil(START + WINDOW);
    sensor.send(START, READINGS);
    world.settle();
    assertThat(controller.host().dueAt()).isBetween(world.now() + 1, world.now() + 2000);
  }

  private Logs.Message swapped(
      Logs.Message message, List<SealedBatch> others, boolean wholeBatches) {
    RequestBatch real = RequestBatch.FORMAT.tryDecodeTagged(message.value()).orElse(null);
    if (real == null) {
      return message;
    }
    List<SealedBatch> own = real.streams().get(0).batches();
    List<SealedBatch> batches =
        wholeBatches
            ? others
            : List.of(own.get(0), new SealedBatch(own.get(1).signed(), others.get(0).readings()));
    Request forged =
        new Request(
            real.plan(),
            real.route(),
            real.party(),
            real.window(),
            0,
            0,
            0,
            List.of(),
            List.of(),
            null,
            0,
            batches);
    return new Logs.Message(
        message.topic(),
        message.partition(),
        message.key(),
        RequestBatch.FORMAT.encodeTagged(
            RequestBatch.of(List.of(forged)), channel("a", real.plan())::hmac));
  }
}
