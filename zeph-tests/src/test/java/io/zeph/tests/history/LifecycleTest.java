package io.zeph.tests.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.controller.Enrolment;
import io.zeph.controller.PolicyText;
import io.zeph.controller.Retention;
import io.zeph.controller.internal.Registry;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.reader.Missing;
import io.zeph.reader.Totals;
import io.zeph.server.internal.runtime.TimeLimits;
import io.zeph.shared.internal.history.ReaderText;
import io.zeph.shared.internal.history.SignedCommand;
import io.zeph.shared.internal.history.StorageCommand;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.tests.world.Task;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LifecycleTest extends Archive {
  private static final long FORTNIGHT = Duration.ofDays(14).toSeconds();

  private static final Duration DAY = Duration.ofDays(1);

  @Override
  TimeLimits timing() {
    TimeLimits usual = TimeLimits.DEFAULT;
    return new TimeLimits(
        usual.readyTimeout(),
        usual.controllerTimeout(),
        usual.tokenTimeout(),
        usual.trusteeTimeout(),
        usual.backlogTimeout(),
        usual.maxLatePeriod(),
        usual.clockSkew(),
        DAY.multipliedBy(30));
  }

  @Test
  void rollUpAndARestoreInItsMidst_keepTheAnswers_andDropTheRecords() {
    List<byte[]> sent = List.copyOf(record(watch, 0, 7300).outbox());
    watch.upload();
    grant(request("march", 0, 7200L, HOUR));
    host.host()
        .apply(world.now(), registry -> registry.retention().rollUp(STREAM, at(0), at(7200), HOUR));
    host.step();
    world
        .tasks()
        .forEach(
            task -> {
              task.consume(world.now());
              task.tick(world.now());
              task.commit();
              task.tick(world.now());
            });
    assertThat(stored('R').size()).isBetween(101, 7299);
    world.restartAll();
    watch.outbox().addAll(sent.subList(0, 10));
    watch.upload();

    assertThat(sums(own(), 0, 7300, HOUR))
        .containsExactly(6_481_800L, 19_441_800L, expected(7200, 7300));
    assertThat(sums(granted(), 0, 7200, HOUR)).containsExactly(6_481_800L, 19_441_800L);
    assertThat(level(0, 7300).isVerified()).isTrue();
    assertThat(stored('R')).hasSize(100);
    assertThat(stored('U')).hasSize(2);
    assertThat(level(60, 7250).missing())
        .containsExactly(missing(60, 3600, Missing.Reason.ROLLED_UP));
    assertThat(own().events(LEVEL, at(0), at(3600), event -> {}))
        .containsExactly(missing(0, 3600, Missing.Reason.ROLLED_UP));
  }

  @Test
  void rollUp_leavesAHoleOpenForItsBacklog_andCanBeMadeCoarser() {
    record(watch, 0, 240);
    byte[] late = watch.outbox().remove(70);
    watch.upload();
    control(registry -> registry.retention().rollUp(STREAM, at(0), at(240), MINUTE));
    assertThat(level(0, 240).missing()).containsExactly(missing(70, 71, Missing.Reason.HOLE));

    watch.outbox().add(late);
    watch.upload();
    control(
        registry -> registry.retention().rollUp(STREAM, at(0), at(240), MINUTE.multipliedBy(2)));

    assertThat(sums(own(), 0, 240, MINUTE.multipliedBy(2)))
        .containsExactly(expected(0, 120), expected(120, 240));
    assertThat(stored('U')).hasSize(2);
  }

  @Test
  void deletedRange_isGoneWithItsDigests_andStaysGone() {
    List<byte[]> sent = List.copyOf(record(watch, 0, 5000).outbox());
    watch.upload();
    control(registry -> registry.retention().delete(STREAM, at(10), at(4990)));
    watch.outbox().addAll(sent.subList(0, 200));
    watch.upload();

    Totals all = level(0, 5000);

    assertThat(all.missing()).containsExactly(missing(10, 4990, Missing.Reason.DELETED));
    assertThat(all.partial().sum("level").longValue()).isEqualTo(55 + expected(4990, 5000));
    assertThat(stored('R')).hasSize(20);
    assertThat(stored('D')).isEmpty();
  }

  @Test
  void deletingPartOfARolledUpWindow_deletesAllOfIt() {
    upload(0, 180);
    control(registry -> registry.retention().rollUp(STREAM, at(0), at(180), MINUTE));
    control(registry -> registry.retention().delete(STREAM, at(70), at(80)));

    assertThat(level(0, 180).missing()).containsExactly(missing(60, 120, Missing.Reason.DELETED));
    assertThat(stored('U')).hasSize(2);
  }

  @Test
  void delete_byAGranteeOrAnotherOwner_doesNothing() {
    upload(0, 10);
    enrol("bob", "other");
    grant(request("week", 0, 10L, null));
    SignedCommand.Body bobs = ReaderText.parsePass(pass("other", doctor)).body();
    SignedCommand.Body delete =
        new SignedCommand.Body(
            bobs.deployment(),
            STREAM,
            Long.MAX_VALUE,
            world.now(),
            bobs.certificate(),
            new StorageCommand.Delete(TickRange.ALL));
    world
        .logs()
        .append(
            world.topics().records(),
            STREAM,
            SignedCommand.FORMAT.encode(SignedCommand.sign(delete, Bytes.EMPTY, doctor.keys())));

    assertThat(level(0, 10).sum("level").longValue()).isEqualTo(55);
    assertThat(rejected("forged")).isEqualTo(1);
  }

  @Test
  void delete_byARevokedOwner_doesNothing() {
    upload(0, 10);
    world.revoke(STREAM);
    control(registry -> registry.retention().delete(STREAM, at(0), at(10)));

    assertThat(stored('R')).hasSize(10);
    assertThat(rejected("untrusted_certificate")).isEqualTo(1);
  }

  @Test
  void erasure_underARevokedCertificate_endsTheGrants_andDeletesAfterTwoWeeks() {
    upload(0, 10);
    grant(request("week", 0, 10L, null));
    world.revoke(STREAM);

    control(registry -> registry.erase(OWNER));

    assertThat(doctor.library().grants()).isEmpty();
    world.restartAll();
    waitUntil(10 + FORTNIGHT - 1);
    assertThat(stored('R')).hasSize(10);

    waitUntil(10 + FORTNIGHT);
    assertThat(stored('R')).isEmpty();
    assertThat(world.catalog().stream(STREAM)).isEmpty();
  }

  @Test
  void erasure_byAThief_isCalledOffByTheOwnersNewKey_whateverVersionsTheThiefUsed() {
    upload(0, 10);
    long now = world.now();
    // Versions follow the clock.
    host.host()
        .apply(
            now + Duration.ofDays(900).toMillis(),
            registry ->
                registry.setPolicy(
                    STREAM, PolicyText.of("policy", "privacyPolicy: {}").withBackfill()));
    world.revoke(STREAM);
    control(registry -> registry.erase(OWNER));

    world.enrol(world.addController(), List.of(Enrolment.of(OWNER, STREAM, "Watch")));
    waitUntil(2 * FORTNIGHT);

    assertThat(stored('R')).hasSize(10);
    assertThat(world.catalog().stream(STREAM)).isPresent();
  }

  @Test
  void erasure_ofAnOwnerWhoseCertificateHasExpired_leavesNoRecordOrGrant() {
    upload(0, 10);
    grant(request("week", 0, 10L, null));
    letCertificateExpire();

    control(registry -> registry.erase(OWNER));

    assertThat(stored('R')).isEmpty();
    assertThat(doctor.library().grants()).isEmpty();
    assertThat(world.catalog().stream(STREAM)).isEmpty();
  }

  @Test
  void lapsedCertificate_erasesOnlyUnderTheStoredKey_andChangesNothingElse() {
    upload(0, 10);
    Annotation last = annotation();
    letCertificateExpire();
    Bytes body =
        Bytes.of(
            Annotation.FORMAT.encode(
                new Annotation(
                    last.deployment(),
                    STREAM,
                    Long.MAX_VALUE,
                    last.certificate(),
                    last.schema(),
                    last.tickMillis(),
                    last.skipTicks(),
                    Map.of(),
                    last.policy(),
                    0,
                    List.of())));

    world
        .logs()
        .append(
            world.topics().records(),
            STREAM,
            SignedAnnotation.FORMAT.encode(
                new SignedAnnotation(body, doctor.keys().sign(SignedAnnotation.LABEL, body))));
    control(Registry::announceAll);

    assertThat(stored('R')).hasSize(10);
    assertThat(rejected("forged")).isEqualTo(1);
    assertThat(rejected("untrusted_certificate")).isEqualTo(1);
  }

  @Test
  void rollUps_waitOnlyInBoundedNumber() {
    upload(0, 60);
    host.host()
        .apply(
            world.now(),
            registry ->
                IntStream.range(0, 103)
                    .forEach(i -> registry.retention().rollUp(STREAM, at(0), at(60), MINUTE)));
    host.step();
    for (Task task : world.tasks()) {
      while (task.consume(world.now())) {
        task.commit();
      }
    }

    assertThat(rejected("flood")).isEqualTo(3);
  }

  @Test
  void ownersRule_rollsUpABacklogForTimeThatItHasPassed() {
    record(watch, 0, 180);
    List<byte[]> late = List.copyOf(watch.outbox().subList(70, 130));
    watch.outbox().subList(70, 130).clear();
    watch.upload();
    control(registry -> registry.retention().setRule(STREAM, new Retention(HOUR, MINUTE, null)));
    waitUntil(3 * 3600);

    watch.outbox().addAll(late);
    watch.upload();
    world.settle();
    world.restartAll();
    waitUntil(5 * 3600);

    assertThat(stored('R')).isEmpty();
    assertThat(stored('U')).hasSize(3);
    assertThat(level(0, 180).sum("level").longValue()).isEqualTo(expected(0, 180));
  }

  @Test
  void singleReadings_areGivenAroundRolledUpTime() {
    upload(0, 300);
    control(registry -> registry.retention().rollUp(STREAM, at(0), at(60), MINUTE));
    control(registry -> registry.retention().rollUp(STREAM, at(120), at(240), MINUTE));
    List<Object> levels = new ArrayList<>();

    assertThat(
            own().events(LEVEL, at(0), at(300), event -> levels.add(event.values().get("level"))))
        .containsExactly(
            missing(0, 60, Missing.Reason.ROLLED_UP), missing(120, 240, Missing.Reason.ROLLED_UP));
    assertThat(levels)
        .isEqualTo(
            LongStream.concat(LongStream.rangeClosed(61, 120), LongStream.rangeClosed(241, 300))
                .boxed()
                .toList());
  }

  @Test
  void delete_ofTheFuture_isRefused() {
    assertThatThrownBy(
            () -> control(registry -> registry.retention().delete(STREAM, at(0), at(10))))
        .hasMessageContaining("must not be in the future");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void deletedStreamOrErasedOwner_leavesNothingToRead(boolean wholeOwner) {
    upload(0, 300);
    grant(request("week", 0, 300L, MINUTE));
    control(registry -> registry.retention().rollUp(STREAM, at(0), at(60), MINUTE));
    Secret master =
        host.host().change(world.now(), registry -> registry.credentials(STREAM)).master();

    control(
        wholeOwner ? registry -> registry.erase(OWNER) : registry -> registry.deleteStream(STREAM));
    upload(300, 310);

    assertThat(world.tasks()).allMatch(task -> task.records().entries().isEmpty());
    assertThat(doctor.library().grants()).isEmpty();
    if (!wholeOwner) {
      assertThat(level(0, 310).missing()).containsExactly(missing(0, 310, Missing.Reason.DELETED));
      assertThat(host.host().change(world.now(), registry -> registry.credentials(STREAM)).master())
          .isNotEqualTo(master);
    }
  }

  @Test
  void ownersRule_rollsUpAndThenDeletes_thoughTheDeviceHasGoneSilent() {
    upload(0, 180);
    Retention rule = Retention.FOR_EVER.withRollUp(DAY, MINUTE).withDeletion(DAY.multipliedBy(2));
    control(registry -> registry.retention().setRule(STREAM, rule));
    assertThat(stored('R')).hasSize(180);
    world.restartAll();

    waitUntil(86_400 + 7200);
    assertThat(stored('R')).isEmpty();
    assertThat(sums(own(), 0, 180, MINUTE))
        .containsExactly(expected(0, 60), expected(60, 120), expected(120, 180));

    waitUntil(2 * 86_400 + 7200);
    assertThat(level(0, 180).missing()).containsExactly(missing(0, 180, Missing.Reason.DELETED));
    assertThat(stored('U')).isEmpty();
    assertThat(
            host.host()
                .<Retention>change(world.now(), registry -> registry.retention().rule(STREAM)))
        .isEqualTo(rule);
  }

  @Test
  void operatorsRetention_appliesWithoutARule() {
    upload(0, 180);

    waitUntil(29 * 86_400);
    assertThat(level(0, 180).isComplete()).isTrue();
    waitUntil(31 * 86_400);
    assertThat(level(0, 180).missing()).containsExactly(missing(0, 180, Missing.Reason.DELETED));
    assertThat(world.tasks()).allMatch(task -> task.records().entries().isEmpty());
  }

  private void letCertificateExpire() {
    Bytes brief =
        world
            .issuer()
            .issue(
                Role.OWNER,
                OWNER,
                Trust.parseUnverified(annotation().certificate()).keys(),
                START,
                at(20));
    control(registry -> registry.installCertificates(Map.of(OWNER, brief)));
    waitUntil(30);
  }
}
