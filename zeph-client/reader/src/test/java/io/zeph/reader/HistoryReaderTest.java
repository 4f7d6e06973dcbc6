package io.zeph.reader;

import static io.zeph.reader.StoredStream.FIRST_TICK;
import static io.zeph.reader.StoredStream.hour;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.PolicyRefusedException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.history.ReaderAnswer;
import io.zeph.shared.internal.history.Segment;
import io.zeph.shared.internal.history.SignedCommand;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HistoryReaderTest {
  private static final List<String> LEVEL = List.of("level");

  private final FakeTransformer server = new FakeTransformer();
  private final StoredStream meter = new StoredStream("meter", "Bern", 10, 20, 30, 40);

  @BeforeEach
  void grantFourHours() {
    server.grant("ada", meter, 0, 4);
  }

  @Test
  void grants_sayWhatIsOpen() {
    assertThat(server.reader().build().grants())
        .containsExactly(
            new Grant("ada", "view", "meter", LEVEL, hour(0), hour(4), Duration.ofHours(1), true));
  }

  @Test
  void totals_ofEachWindow_areDecryptedAndVerified() {
    List<Totals> windows = open().totals(LEVEL, hour(0), hour(4), Duration.ofHours(2)).toList();

    assertThat(windows)
        .extracting(each -> each.sum("level").intValueExact())
        .containsExactly(30, 70);
    assertThat(windows).allMatch(each -> each.isVerified() && each.count("level") == 2);
  }

  @Test
  void totals_withoutANamedOwner_areNotVerified() {
    Totals totals = server.reader().build().open("meter").totals(LEVEL, hour(0), hour(4));

    assertThat(totals.sum("level")).isEqualByComparingTo("100");
    assertThat(totals.isVerified()).isFalse();
  }

  @Test
  void totals_acrossTwoGrants_areJoined() {
    meter.write(4, 0, 50, 60);
    server.grant("ada", meter, 4, 6);

    assertThat(open().totals(LEVEL, hour(3), hour(6)).sum("level")).isEqualByComparingTo("150");
  }

  @Test
  void totals_beyondTheGrant_areRefusedBeforeAnyRead() {
    assertThatThrownBy(() -> open().totals(LEVEL, hour(0), hour(5), Duration.ofHours(1)))
        .isInstanceOf(PolicyRefusedException.class)
        .hasMessageContaining("until 2024-03-01T04:00:00Z");
    assertThat(server.sumRequests).isZero();
  }

  @Test
  void totals_withAHole_giveThePartOnlyOnRequest() {
    meter.records.remove(FIRST_TICK + 1);

    Totals totals = open().totals(LEVEL, hour(0), hour(4));

    assertThat(totals.missing())
        .containsExactly(new Missing(hour(1), hour(2), Missing.Reason.HOLE));
    assertThatThrownBy(() -> totals.sum("level")).hasMessageEndingWith("is missing: hole");
    assertThat(totals.partial().sum("level")).isEqualByComparingTo("80");
  }

  @Test
  void totals_ofAnAlteredRecord_failVerification() {
    meter.tamper(2);

    assertThat(open().totals(LEVEL, hour(0), hour(4)).missing())
        .containsExactly(new Missing(hour(0), hour(4), Missing.Reason.VERIFICATION_FAILED));
  }

  @Test
  void totals_splicedFromTwoBranchesOfAChain_showAFork() {
    meter.write(2, 7, 300, 400);

    assertThat(open().totals(LEVEL, hour(0), hour(4)).missing())
        .containsExactly(new Missing(hour(2), hour(4), Missing.Reason.FORK));
  }

  @Test
  void totals_answeredWithAValidSumOfLessTime_areRefused() {
    Segment shorter = meter.segments(FIRST_TICK, FIRST_TICK + 3).get(0);
    Segment relabelled =
        new Segment(FIRST_TICK, FIRST_TICK + 4, Segment.Kind.SUM, shorter.rangeSum());
    server.lie =
        truth ->
            truth instanceof ReaderAnswer.Sums
                ? new ReaderAnswer.Sums(List.of(relabelled), List.of())
                : truth;

    assertThatThrownBy(() -> open().totals(LEVEL, hour(0), hour(4)))
        .isInstanceOf(ZephException.class)
        .hasMessageContaining("does not fit");
  }

  @Test
  void trend_isTheLineThroughTheWindowsMeans() {
    Trend trend = open().trend("level", hour(0), hour(4), Duration.ofHours(1)).orElseThrow();

    assertThat(trend.slopePerDay()).isEqualByComparingTo("240");
    assertThat(trend.intercept()).isEqualByComparingTo("5");
    assertThat(trend.r2()).isEqualByComparingTo(BigDecimal.ONE);
  }

  @Test
  void events_comeInOrder() {
    List<Object> levels = new ArrayList<>();

    List<Missing> missing =
        open().events(LEVEL, hour(1), hour(4), event -> levels.add(event.values().get("level")));

    assertThat(levels).containsExactly(20L, 30L, 40L);
    assertThat(missing).isEmpty();
  }

  @Test
  void events_withOneLeftOut_areAllHeldBack() {
    meter.payloads.remove(FIRST_TICK + 1);
    List<StreamHistory.Event> seen = new ArrayList<>();

    assertThat(open().events(LEVEL, hour(0), hour(4), seen::add))
        .containsExactly(new Missing(hour(0), hour(4), Missing.Reason.VERIFICATION_FAILED));
    assertThat(seen).isEmpty();
  }

  @Test
  void open_grantWithoutItsOwnersSignature_isRefused() {
    server.lie =
        truth ->
            truth instanceof ReaderAnswer.Keys keys
                ? new ReaderAnswer.Keys(
                    new SignedCommand(
                        keys.grant().encoded(), Bytes.of(new byte[64]), keys.grant().sealedKeys()))
                : truth;

    assertThatThrownBy(this::open).hasMessageEndingWith("its owner has not signed it");
  }

  @Test
  void open_afterARestart_believesOnlyThePinnedOwner(@TempDir Path state) {
    server.reader().stateDirectory(state).build().open("meter", "ada");
    server.endGrants();
    server.grant("eve", new StoredStream("meter", "Bern", 1, 2, 3, 4), 0, 4);

    assertThatThrownBy(() -> server.reader().stateDirectory(state).build().open("meter"))
        .isInstanceOf(PolicyRefusedException.class)
        .hasMessageEndingWith("from 'ada'");
  }

  private StreamHistory open() {
    return server.reader().build().open("meter", "ada");
  }
}
