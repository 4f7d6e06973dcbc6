package io.zeph.controller.internal.trustee.light;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.message.Consent;
import io.zeph.shared.internal.plan.Window;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class MemberConsentsTest {
  private static final Window ROUND = new Window(10, 20);
  private static final BitSet NONE = Members.dropouts();

  private final Members members = new Members();

  @Test
  void consent_forFewerAttributes_coversNothing() {
    Consent fewer = new Consent(List.of("heat"), new Consent.Span(0, 99, 99), Bytes.EMPTY);
    MemberConsents all = of(consent(0, 99, 99), fewer);

    all.renew(1, fewer);

    assertThat(all.coversAllBut(NONE, ROUND, 20)).isFalse();
    assertThat(all.coversAllBut(Members.dropouts(1), ROUND, 20)).isTrue();
  }

  @Test
  void renewal_thatExpiresWithTheOneBefore_takesItsPlace() {
    MemberConsents all = of(consent(0, 10, 99));

    all.renew(0, consent(0, 15, 99));
    assertThat(all.coversAllBut(NONE, ROUND, 20)).isFalse();
    all.renew(0, consent(0, 20, 99));
    assertThat(all.coversAllBut(NONE, ROUND, 20)).isTrue();
    all.renew(0, consent(0, 20, 50));
    assertThat(all.coversAllBut(NONE, ROUND, 60)).isTrue();
  }

  @Test
  void consent_thatIsTooLongOnceTheClockGoesBack_coversNothing() {
    MemberConsents all = of(consent(0, 99, 99), consent(0, 99, 30 + Consent.LONGEST_MILLIS));

    assertThat(all.coversAllBut(NONE, ROUND, 30)).isTrue();
    assertThat(all.coversAllBut(NONE, ROUND, 29)).isFalse();
  }

  @Test
  void laterRound_goesThroughTheRosterOnlyOutsideWhatAllHaveSigned() {
    MemberConsents all = of(consent(10, 99, 99), consent(0, 30, 99));
    all.coversAllBut(NONE, ROUND, 40);

    assertThat(members.readsDuring(() -> all.coversAllBut(NONE, new Window(20, 30), 40))).isZero();
    assertThat(all.coversAllBut(NONE, new Window(30, 40), 40)).isFalse();
    assertThat(all.coversAllBut(NONE, new Window(0, 10), 40)).isFalse();
  }

  private MemberConsents of(Consent... listed) {
    Arrays.stream(listed).forEach(consent -> members.add(members.size(), null, consent));
    return new MemberConsents(members, Set.of("use"));
  }

  private static Consent consent(long from, long until, long expires) {
    return new Consent(List.of("use"), new Consent.Span(from, until, expires), Bytes.EMPTY);
  }
}
