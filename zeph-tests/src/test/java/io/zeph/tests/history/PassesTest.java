package io.zeph.tests.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.PassInfo;
import io.zeph.crypto.internal.Bytes;
import io.zeph.reader.Missing;
import io.zeph.reader.StreamHistory;
import io.zeph.reader.Totals;
import io.zeph.shared.internal.history.GrantKeys;
import io.zeph.shared.internal.history.GrantTerms;
import io.zeph.shared.internal.history.ReaderAnswer;
import io.zeph.shared.internal.history.ReaderRequest;
import io.zeph.shared.internal.history.ReaderText;
import io.zeph.shared.internal.history.SignedCommand;
import io.zeph.shared.internal.history.StorageCommand;
import io.zeph.tests.world.Reader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class PassesTest extends Archive {
  @Test
  void pass_holdsNoKeyForLaterTime() {
    upload(0, 100);
    String pass = pass(STREAM, owner);
    upload(100, 200);

    SignedCommand signed = ReaderText.parsePass(pass);
    GrantTerms terms = ((StorageCommand.Pass) signed.body().command()).terms();
    GrantKeys keys =
        GrantKeys.FORMAT.decode(
            owner.keys().open(GrantKeys.LABEL, terms.id(), signed.sealedKeys()).orElseThrow());
    long present = at(100).getEpochSecond();
    assertThat(keys.epochs()).map(epoch -> epoch.range().until()).containsExactly(present);
    ReaderRequest.Sums later =
        new ReaderRequest.Sums(terms.columns(), List.of(present, present + 50));
    assertThat(owner.ask(STREAM, Bytes.EMPTY, signed.withoutKeys(), later))
        .isEqualTo(new ReaderAnswer.Refused(ReaderAnswer.Reason.OUTSIDE_GRANT));
  }

  @Test
  void laterTime_isMissing_andThePastStillOpens() {
    upload(0, 100);
    StreamHistory history = own();
    upload(100, 200);

    List<Totals> minutes = history.totals(LEVEL, at(0), at(180), MINUTE).toList();
    List<StreamHistory.Event> events = new ArrayList<>();

    assertThat(minutes.get(0).sum("level").longValueExact()).isEqualTo(expected(0, 60));
    assertThat(minutes.get(1).missing()).containsExactly(missing(100, 120, Missing.Reason.HOLE));
    assertThat(minutes.get(2).missing()).containsExactly(missing(120, 180, Missing.Reason.HOLE));
    assertThat(history.events(LEVEL, at(90), at(110), events::add))
        .containsExactly(missing(100, 110, Missing.Reason.HOLE));
    assertThat(events).hasSize(10);
  }

  @Test
  void passes_areListedByReader_outlastARestart_andGoWithTheirOwner() {
    upload(0, 10);
    pass(STREAM, owner);
    upload(10, 20);
    pass(STREAM, doctor);
    upload(20, 30);
    pass(STREAM, owner);
    world.restartAll();

    assertThat(passes()).containsExactly(made(owner, 30), made(doctor, 20));

    control(registry -> registry.erase(OWNER));
    enrol(OWNER, STREAM);
    assertThat(passes()).isEmpty();
  }

  private List<PassInfo> passes() {
    return host.host().change(world.now(), registry -> registry.grants().passes(STREAM));
  }

  private static PassInfo made(Reader reader, long second) {
    return new PassInfo(
        STREAM, reader.publicKey(), at(second), at(second).plus(Duration.ofHours(12)));
  }
}
