package io.zeph.tests.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.Secret;
import io.zeph.reader.HistoryReader;
import io.zeph.shared.internal.history.ReaderAnswer;
import io.zeph.shared.internal.history.ReaderRequest;
import io.zeph.shared.internal.history.ReaderText;
import io.zeph.shared.internal.history.SealedRequest;
import io.zeph.shared.internal.history.SignedCommand;
import io.zeph.shared.internal.history.TickRange;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the transformer keeps from a reader who asks without the library's checks. */
class ReaderRequestsTest extends Archive {
  private static final long FIRST = START.getEpochSecond();

  @ParameterizedTest
  @ValueSource(ints = {-1, 1})
  void question_fromFarInThePastOrFuture_isRefused(int sign) {
    long sentAt = world.now() + sign * (timing().clockSkew().toMillis() + 1);
    HistoryReader reader =
        doctor.builder().clock(Clock.fixed(Instant.ofEpochMilli(sentAt), ZoneOffset.UTC)).build();

    assertThatThrownBy(reader::grants).hasMessageContaining("clock is far");
  }

  @Test
  void readings_outsideTheGrant_areNotSent_whereverThePageStarts() {
    upload(0, 4200);
    grantReadings(LEVEL, 4100, 4102);
    ReaderAnswer refused = new ReaderAnswer.Refused(ReaderAnswer.Reason.OUTSIDE_GRANT);

    assertThat(doctor.ask(STREAM, grantId(), null, events(4099, 4102, null))).isEqualTo(refused);
    assertThat(doctor.ask(STREAM, grantId(), null, events(4100, 4103, null))).isEqualTo(refused);
    Node early = new Node(FIRST, false, new Nonce(0, 0));
    assertThat(seconds(doctor.ask(STREAM, grantId(), null, events(4100, 4102, early))))
        .containsExactly(4100L, 4101L);
  }

  @Test
  void readings_ofAReplacedDevice_endAtItsBorder() {
    record(watch, 0, 300).upload();
    replaceWatch(100);
    waitUntil(300);

    assertThat(seconds(owner.ask(STREAM, Bytes.EMPTY, ownersPass(), events(98, 102, null))))
        .containsExactly(98L, 99L);
  }

  @Test
  void readings_thatAreDeleted_areNotSentWhileTheyWaitToBePurged() {
    upload(0, 10);
    SealedRequest question =
        owner.seal(
            STREAM, new ReaderRequest(world.now(), Bytes.EMPTY, ownersPass(), events(0, 10, null)));
    host.host().apply(world.now(), registry -> registry.retention().delete(STREAM, at(0), at(9)));
    host.step();

    world.logs().append(world.topics().records(), STREAM, SealedRequest.FORMAT.encode(question));
    world.settle();

    byte[] answer = world.logs().of(world.topics().answers()).get(0).value();
    Secret agreed = owner.keys().agree(world.service().keys().publicKeys());
    assertThat(seconds(question.openAnswer(answer, agreed, world.topics()).orElseThrow()))
        .containsExactly(9L);
  }

  @Test
  void pass_endsWithItsOwnersErasure() {
    upload(0, 10);
    SignedCommand pass = ownersPass();

    control(registry -> registry.erase(OWNER));

    assertThat(owner.ask(STREAM, Bytes.EMPTY, pass, events(0, 10, null)))
        .isEqualTo(new ReaderAnswer.Refused(ReaderAnswer.Reason.NO_GRANT));
  }

  private SignedCommand ownersPass() {
    return ReaderText.parsePass(pass(STREAM, owner)).withoutKeys();
  }

  private static ReaderRequest.Events events(long from, long until, Node after) {
    return new ReaderRequest.Events(LEVEL, new TickRange(FIRST + from, FIRST + until), after);
  }

  private static List<Long> seconds(ReaderAnswer reply) {
    return ((ReaderAnswer.Events) reply)
        .records().stream().map(each -> each.tick() - FIRST).toList();
  }
}
