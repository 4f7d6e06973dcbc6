package io.zeph.tests.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.controller.DeviceOptions;
import io.zeph.controller.Enrolment;
import io.zeph.controller.GrantInfo;
import io.zeph.controller.GrantInfo.Span;
import io.zeph.controller.GrantPreview;
import io.zeph.controller.GrantRequest;
import io.zeph.reader.StreamHistory;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.PolicyRefusedException;
import io.zeph.tests.world.Device;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** What the controller tells an owner of a grant, held against what its grantee can read. */
class GrantClaimsTest extends Archive {
  private static final List<String> NONE = List.of();
  private static final List<String> BOTH = List.of("level", "steps");
  private static final int LAST_SECOND = 360;

  @Test
  void grantFromTheWindowUnderWay_opensNothingUntilThatWindowEnds() {
    upload(0, 80);

    GrantInfo made = previewAndGrant(request("care", 60, null, MINUTE));

    assertThat(made.readable()).isEmpty();
    assertThat(made.upcoming()).containsExactly(span(at(60), null, LEVEL, NONE));
    assertThat(made.nextKeysAt()).isEqualTo(at(120));
    upload(80, 150);
    waitUntil(150);
    assertThat(checked().readable()).containsExactly(span(at(60), at(120), LEVEL, NONE));
    assertThat(checked().nextKeysAt()).isEqualTo(at(180));
  }

  @Test
  void grantForTheFuture_opensNothing_andAStopLeavesNothing() {
    upload(0, 80);

    GrantInfo made = previewAndGrant(request("care", 180, 300L, MINUTE));

    assertThat(made.readable()).isEmpty();
    assertThat(made.upcoming()).containsExactly(span(at(180), at(300), LEVEL, NONE));
    assertThat(made.nextKeysAt()).isEqualTo(at(240));
    assertThat(made.stopPoint()).isEqualTo(made.from());
    control(registry -> registry.grants().stop(OWNER, "care"));
    upload(80, 320);
    waitUntil(320);
    assertThat(checked().readable()).isEmpty();
    assertThat(checked().upcoming()).isEmpty();
  }

  @Test
  void stop_cutsAtTheBorderThatWasNamed_andItsLastKeysAreUpcomingUntilTheyAreOut() {
    upload(0, 70);
    previewAndGrant(request("care", 0, null, MINUTE));
    record(watch, 70, 159);

    assertThat(info().stopPoint()).isEqualTo(at(120));
    host.host().apply(world.now(), registry -> registry.grants().stop(OWNER, "care"));
    assertThat(info().upcoming()).containsExactly(span(at(60), at(120), LEVEL, NONE));

    upload(159, 300);
    waitUntil(300);
    GrantInfo stopped = checked();
    assertThat(stopped.readable()).containsExactly(span(at(0), at(120), LEVEL, NONE));
    assertThat(stopped.upcoming()).isEmpty();
    assertThat(stopped.nextKeysAt()).isNull();
    assertThat(stopped.stopPoint()).isNull();
  }

  @Test
  void singleReadings_areClaimedOnlyWhereTheDeviceOfThatTimeSendsThem() {
    record(watch, 0, 20).upload();
    Device next = replaceWatch(20);
    record(next, 20, 30).upload();
    world.settle();

    GrantInfo made =
        previewAndGrant(
            GrantRequest.of(OWNER, "care", doctor.publicKey(), List.of(STREAM), BOTH, at(0))
                .withRaw());

    assertThat(made.readable())
        .containsExactly(span(at(0), at(20), BOTH, LEVEL), span(at(20), at(30), BOTH, NONE));
    assertThat(made.upcoming()).containsExactly(span(at(30), null, BOTH, NONE));
  }

  @Test
  void recordForEachReading_isPointedOut_whereTheGrantOpensEachRecord() {
    world.enrol(
        host,
        List.of(
            Enrolment.of("bob", "scale", "Watch")
                .withDevice(DeviceOptions.DEFAULT.withPerEvent())));
    GrantRequest ticks =
        GrantRequest.of("bob", "v", doctor.publicKey(), List.of("scale"), LEVEL, at(0));

    assertThat(List.of(ticks, ticks.withResolution(MINUTE)))
        .map(request -> preview(request).grants().get(0).upcoming().get(0).perEvent())
        .containsExactly(true, false);
  }

  @Test
  void windowInWhichTheDeviceWasReplaced_isNotClaimed_butAChangeOnABorderLeavesNoTrace() {
    record(watch, 0, 90).upload();
    Device second = replaceWatch(90);
    record(second, 90, 180).upload();
    Device third = replaceWatch(180);
    record(third, 180, 250).upload();
    world.settle();

    assertThat(previewAndGrant(request("care", 0, 240L, MINUTE)).readable())
        .containsExactly(span(at(0), at(60), LEVEL, NONE), span(at(120), at(240), LEVEL, NONE));
  }

  @Test
  void endedGrant_keepsTheTimeOfItsKeys_andPromisesNoMore() {
    upload(0, 70);
    previewAndGrant(request("care", 0, null, MINUTE));

    control(registry -> registry.grants().end(OWNER, "care"));

    assertThat(info().readable()).containsExactly(span(at(0), at(60), LEVEL, NONE));
    assertThat(info().upcoming()).isEmpty();
    assertThatThrownBy(this::granted).isInstanceOf(PolicyRefusedException.class);
  }

  @Test
  void revokedCertificate_promisesNoKeys() {
    previewAndGrant(request("care", 0, null, MINUTE));

    world.revoke(STREAM);
    waitUntil(10);

    assertThat(info().nextKeysAt()).isNull();
    assertThat(preview(request("more", 0, 60L, null)).problem().code())
        .isEqualTo("certificate_invalid");
  }

  @Test
  void repeatedRequest_changesNothing_evenWithWarnings_untilItsGrantIsStopped() {
    upload(0, 130);
    grant(request("early", 0, 30L, null));
    GrantRequest care = request("care", 60, null, MINUTE);
    assertThat(preview(care).exposures())
        .containsExactly(new GrantPreview.Exposure("early", STREAM, LEVEL, true, at(30), at(60)));
    grant(care);
    GrantInfo made = info();
    int sent = world.logs().of(world.topics().records()).size();

    control(registry -> registry.grants().grant(care, false));

    assertThat(info()).isEqualTo(made);
    assertThat(world.logs().of(world.topics().records())).hasSize(sent);
    assertThat(preview(care)).isEqualTo(new GrantPreview(null, List.of(made), List.of()));
    assertThat(preview(care.withUntil(at(120))).problem().code()).isEqualTo("view_taken");
    control(registry -> registry.grants().stop(OWNER, "care"));
    assertThatThrownBy(() -> grant(care))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("choose another name");
  }

  @Test
  void preview_namesEachMistakeByItsCode_asTheGrantIsThenRefused() {
    String key = doctor.publicKey();
    List<String> watches = List.of(STREAM);
    Map.of(
            "invalid_view", request("", 0, null, null),
            "invalid_grantee", GrantRequest.of(OWNER, "v", key + "0", watches, LEVEL, at(0)),
            "invalid_streams", GrantRequest.of(OWNER, "v", key, NONE, LEVEL, at(0)),
            "invalid_attributes", GrantRequest.of(OWNER, "v", key, watches, NONE, at(0)),
            "invalid_resolution", request("v", 0, null, Duration.ofDays(1)),
            "invalid_range", request("v", 60, 0L, MINUTE),
            "too_many_windows", request("v", -60 * 2_000_000, null, MINUTE))
        .forEach(
            (code, request) -> {
              GrantPreview.Problem problem = preview(request).problem();
              assertThat(problem.code()).isEqualTo(code);
              assertThatThrownBy(() -> grant(request)).hasMessage(problem.message());
            });
  }

  private static Span span(Instant from, Instant until, List<String> totals, List<String> raw) {
    return new Span(from, until, totals, raw, false);
  }

  private GrantPreview preview(GrantRequest request) {
    return host.host().change(world.now(), registry -> registry.grants().preview(request));
  }

  private GrantInfo previewAndGrant(GrantRequest request) {
    GrantPreview preview = preview(request);
    assertThat(all()).isEmpty();
    grant(request);
    assertThat(preview.grants()).containsExactly(checked());
    return info();
  }

  private List<GrantInfo> all() {
    return host.host().change(world.now(), registry -> registry.grants().list(OWNER));
  }

  private GrantInfo info() {
    return all().stream().filter(grant -> grant.view().equals("care")).findAny().orElseThrow();
  }

  /** The grant, once its grantee has tried every window, and could read just what it claims. */
  private GrantInfo checked() {
    GrantInfo grant = info();
    StreamHistory history = granted();
    long step = grant.resolution().toSeconds();
    for (long second = 0; second < LAST_SECOND; second += step) {
      Instant from = at(second);
      Instant until = at(second + step);
      Span claimed =
          grant.readable().stream()
              .filter(span -> !span.from().isAfter(from) && !span.until().isBefore(until))
              .findAny()
              .orElse(span(from, until, NONE, NONE));
      assertThat(opening(name -> history.totals(List.of(name), from, until).isComplete()))
          .as("totals from %s", from)
          .isEqualTo(claimed.attributes());
      assertThat(opening(name -> hasSingleReadings(history, name, from, until)))
          .as("single readings from %s", from)
          .isEqualTo(claimed.rawAttributes());
    }
    return grant;
  }

  private static boolean hasSingleReadings(
      StreamHistory history, String attribute, Instant from, Instant until) {
    List<StreamHistory.Event> events = new ArrayList<>();
    history.events(List.of(attribute), from, until, events::add);
    return !events.isEmpty();
  }

  private static List<String> opening(Predicate<String> reads) {
    return BOTH.stream()
        .filter(
            name -> {
              try {
                return reads.test(name);
              } catch (PolicyRefusedException outsideTheGrant) {
                return false;
              }
            })
        .toList();
  }
}
