package io.zeph.controller.internal;

import static io.zeph.controller.internal.Deployment.hour;
import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.DeviceOptions;
import io.zeph.controller.Enrolment;
import io.zeph.controller.PolicyText;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.release.ReleasedPayloadKeys;
import io.zeph.crypto.internal.stream.PayloadCipher;
import io.zeph.shared.internal.message.RawEvents;
import io.zeph.shared.internal.message.SummedCounts;
import io.zeph.shared.internal.message.Token;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Distortion;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.wire.Words;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransformationTest extends HostFixture {
  private Draft own(List<String> homes, int index) {
    return zeph.plan(homes.subList(index, index + 1)).single();
  }

  /** Each sample variance has a relative error of about 8%, so 30% fails once in 1,000 seeds. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void noise_hasTheVarianceOfNSharesOfShapeOneOverH(boolean drawnAhead) {
    Server server =
        zeph.plan(homes(4, "lavish"))
            .noisy(1)
            .with(p -> p.floor = 4)
            .with(p -> p.colluders = 2)
            .publish();
    List<Window> windows = IntStream.range(0, 600).mapToObj(Deployment::hour).toList();
    zeph.send(windows.stream().flatMap(window -> server.requests(window).stream()).toList());
    for (boolean more = drawnAhead; more; ) {
      more = zeph.host.workAhead();
    }
    Map<Long, List<Token>> tokens =
        zeph
            .send(windows.stream().map(window -> server.members(window, 0, 1, 2, 3)).toList())
            .tokens()
            .stream()
            .collect(Collectors.groupingBy(Token::windowStart));
    double[] squares = new double[2];
    for (Window window : windows) {
      long[] result = server.open(window, tokens.get(window.start()), 0, 1, 2, 3);
      squares[0] += Math.pow((double) (result[0] - 4), 2) / windows.size();
      squares[1] += Math.pow((double) (result[1] - 46), 2) / windows.size();
    }

    // Two ticks, and half of epsilon for each of count and sum.
    assertThat(squares[0] / variance(4)).isBetween(0.7, 1.3);
    assertThat(squares[1] / variance(400)).isBetween(0.7, 1.3);
  }

  private static double variance(double scale) {
    double q = Math.exp(-1 / scale);
    return (4.0 / 2) * 2 * q / Math.pow(1 - q, 2);
  }

  @Test
  void mergedBuckets_openOnlyTheirTotal() {
    Server server =
        own(homes(1, "own"), 0)
            .with(p -> p.column = Column.histogram(Draft.USE, null))
            .with(p -> p.rows = List.of(List.of(0, 1)))
            .publish();

    assertThat(server.result(FIRST)).containsExactly(11);
  }

  @Test
  void shift_isOneSecretConstantHoweverOftenThePlanListsIt() {
    List<String> homes = homes(1, "shifted");
    Distortion shift = new Distortion("use", 1_000_000, 0);
    assertThat(own(homes, 0).publish().verdict(FIRST)).isEqualTo("distortion_required");
    long[] first = own(homes, 0).with(p -> p.distortions = List.of(shift)).publish().result(FIRST);
    zeph.restart();
    long[] second =
        own(homes, 0)
            .named("Twice")
            .with(p -> p.distortions = List.of(shift, shift))
            .publish()
            .result(SECOND);

    assertThat(first[0]).isOne();
    assertThat(first[1] - 10).isNotZero().isBetween(-1_000_000L, 1_000_000L);
    assertThat(second).isEqualTo(first);
  }

  @Test
  void counts_missingOrAltered_areRefusedBeforeAnythingIsReserved() {
    Server server = shifted(homes(1, "shifted"));
    SummedCounts proved = server.counts(0, FIRST);
    long[] low = proved.low().array().clone();
    low[low.length - 1]++;
    List<SummedCounts> lies =
        Arrays.asList(
            null,
            new SummedCounts(Words.wrap(low), proved.high(), proved.mac()),
            new SummedCounts(proved.low(), proved.high(), Bytes.EMPTY),
            new SummedCounts(Words.EMPTY, Words.EMPTY, proved.mac()),
            server.counts(0, SECOND));

    for (SummedCounts lie : lies) {
      byte[] request = server.request(0, FIRST, server.device(0).marks(FIRST), List.of(), lie);
      assertThat(zeph.send(request).verdicts()).containsExactly("invalid_counts");
      assertThat(server.fix(FIRST, 0).tokens()).isEmpty();
      zeph.restart();
    }
    assertThat(server.run(FIRST).tokens()).hasSize(1);
  }

  @Test
  void counts_ofAReservedWindow_outliveARestart() {
    Server server = shifted(homes(1, "shifted"));
    server.ask(FIRST);
    zeph.restart();

    assertThat(server.open(FIRST, server.fix(FIRST, 0).tokens(), 0))
        .isEqualTo(server.result(SECOND));
  }

  @Test
  void shift_onADeviceThatProvesNoCounts_opensItsCountButNoSum() {
    PolicyText policy = PolicyText.of("policy", "privacyPolicy: {use: shifted}");
    List<String> homes =
        zeph.enrol(
            List.of(
                Enrolment.of("old", "old", "Meter")
                    .withPolicy(policy)
                    .withDevice(DeviceOptions.DEFAULT.withLegacySdk())));
    Server counting =
        own(homes, 0)
            .named("Count")
            .with(p -> p.distortions = List.of(new Distortion("use", 1_000_000, 0)))
            .with(p -> p.rows = List.of(List.of(0)))
            .publish();

    assertThat(shifted(homes).verdict(FIRST)).isEqualTo("counts_unproved");
    assertThat(counting.result(FIRST)).containsExactly(1);
  }

  private Server shifted(List<String> homes) {
    return own(homes, 0)
        .with(p -> p.distortions = List.of(new Distortion("use", 1_000_000, 0)))
        .publish();
  }

  @Test
  void perturbation_isFreshInEachWindow() {
    Server server =
        own(homes(1, "shaken"), 0)
            .with(p -> p.distortions = List.of(new Distortion("use", 0, 1000)))
            .publish();
    List<long[]> results = IntStream.range(0, 40).mapToObj(n -> server.result(hour(n))).toList();

    assertThat(results).allMatch(result -> result[0] == 1);
    assertThat(results.stream().map(result -> result[1]).distinct().count()).isGreaterThan(30);
    assertThat(
            results.stream().mapToLong(result -> Math.abs(result[1] - 10)).average().orElseThrow())
        .isBetween(500.0, 1700.0);
  }

  @Test
  void pseudonym_isStableButLinksNoStreamsOrQueries() {
    List<String> homes = homes(2, "own");
    Consumer<Draft> hidden = plan -> plan.pseudonyms = List.of("STREAM_ID");
    Server server = own(homes, 0).with(hidden).publish();
    long label = server.result(FIRST)[2];

    assertThat(server.result(SECOND)).containsExactly(1, 10, label);
    assertThat(own(homes, 1).with(hidden).publish().result(FIRST)[2]).isNotEqualTo(label);
    assertThat(own(homes, 0).named("Other").with(hidden).publish().result(THIRD)[2])
        .isNotEqualTo(label);
  }

  @Test
  void payloadKeys_openTheWindowOfAPublicAttributeOnly() {
    List<String> homes = homes(1, "open");
    Server server = events(homes, "use");
    List<Bytes> cover = server.run(FIRST).tokens().get(0).payloadKeys().get(0);
    long tick = FIRST.start() / Deployment.SCHEMA.tickMillis();
    Nonce nonce = new Nonce(1, 1);
    Bytes sealed =
        PayloadCipher.create(
                server.device(0).credentials.master(), "home0", RawEvents.treeDefinition(Draft.USE))
            .seal(tick + 1, nonce, new byte[] {42});

    assertThat(
            ReleasedPayloadKeys.of(tick, tick + 2, cover)
                .open(tick + 1, nonce, sealed)
                .orElseThrow())
        .containsExactly(42);
    assertThat(events(homes, "heat").verdict(FIRST)).isEqualTo("attribute_private");
    zeph.setPolicy("home0", Deployment.policy("{option: own}"));
    assertThat(server.verdict(SECOND)).isEqualTo("not_public");
    zeph.setPolicy("home0", Deployment.policy("{option: open}", "heat"));
    assertThat(events(homes, "heat").verdict(FIRST)).isEqualTo("schema_mismatch");
  }

  private Server events(List<String> homes, String attribute) {
    return own(homes, 0)
        .uncounted(0)
        .with(p -> p.scope = Disclosure.Scope.EVENTS)
        .with(p -> p.raw = List.of(attribute))
        .publish();
  }
}
