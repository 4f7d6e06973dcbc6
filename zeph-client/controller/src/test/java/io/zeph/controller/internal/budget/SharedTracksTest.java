package io.zeph.controller.internal.budget;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.internal.Deployment;
import io.zeph.controller.internal.TestLedgers;
import io.zeph.crypto.internal.Bytes;
import io.zeph.party.internal.ledger.Database;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.plan.Windows;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SharedTracksTest {
  private static final int STREAMS = 6;
  private static final int WINDOWS = 30;
  private static final ReleasePurpose PURPOSE =
      new ReleasePurpose(
          new ReleasePurpose.Series(
              Bytes.EMPTY,
              "service",
              "query",
              "Meter",
              Disclosure.Scope.POPULATION,
              new Windows(Deployment.HOUR, Windows.UTC),
              0),
          List.of("use"),
          List.of(),
          List.of("use"),
          true,
          List.of());

  private final Database database = TestLedgers.empty();
  private final Ledger ledger = new Ledger(database);
  private Account account;
  private ReleaseLog log;

  @BeforeEach
  void addStreams() {
    IntStream.range(0, STREAMS)
        .forEach(
            number ->
                ledger.update(
                    "INSERT INTO stream VALUES (?, 'owner', ?, ?)",
                    "s" + number,
                    new byte[1],
                    number));
    reload();
  }

  @AfterEach
  void closeLedger() {
    database.close();
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
  void releasesInAnyOrder_areWhatEachStreamHasSpent(long seed) {
    Random random = new Random(seed);
    boolean[][] spent = new boolean[STREAMS][WINDOWS];
    long now = 0;
    for (int step = 0; step < 120; step++) {
      int window = random.nextInt(WINDOWS);
      int owners = 10 + random.nextInt(2);
      int mask = random.nextBoolean() ? -1 : random.nextInt();
      now += random.nextInt(50_000);
      for (int stream = 0; stream < STREAMS; stream++) {
        if (!spent[stream][window] && (mask >> stream & 1) == 1) {
          spent[stream][window] = true;
          log.recordShared(
              account, "s" + stream, stream, PURPOSE, Deployment.hour(window), owners, now);
        }
      }
      log.save(now);
      if (random.nextInt(10) == 0) {
        reload();
      }
      for (int stream = 0; stream < STREAMS; stream++) {
        assertSpent("s" + stream, spent[stream]);
      }
    }
  }

  @Test
  void steadyFleet_keepsAFewRows() {
    for (int window = 0; window < 500; window++) {
      long now = Deployment.hour(window).end();
      for (int stream = 0; stream < STREAMS; stream++) {
        log.recordShared(
            account, "s" + stream, stream, PURPOSE, Deployment.hour(window), STREAMS, now);
      }
      log.save(now);
    }

    assertThat(
            ledger.query(
                "SELECT windows FROM spent_together ORDER BY from_millis", row -> row.getInt(1)))
        .containsExactly(499, 1);
  }

  private void reload() {
    account = new Account(Long.MIN_VALUE);
    log = new ReleaseLog(ledger, stream -> account);
  }

  private void assertSpent(String stream, boolean[] spent) {
    long count = 0;
    long early = 0;
    for (int window = 0; window < WINDOWS; window++) {
      assertThat(account.isSpent(stream, PURPOSE, Deployment.hour(window)))
          .isEqualTo(spent[window]);
      count += spent[window] ? 1 : 0;
      early += spent[window] && window >= 5 && window < 12 ? 1 : 0;
    }
    List<Track> tracks = account.tracksOf(stream);
    assertThat(
            tracks.stream()
                .flatMap(track -> track.runs().stream())
                .mapToLong(ReleaseRun::windows)
                .sum())
        .isEqualTo(count);
    assertThat(
            tracks.stream()
                .mapToLong(
                    track ->
                        track.windowsIn(
                            new Window(Deployment.hour(5).start(), Deployment.hour(12).start())))
                .sum())
        .isEqualTo(early);
  }
}
