package io.zeph.controller.internal.trustee.light;

import static io.zeph.controller.internal.Deployment.DAY;
import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.internal.ContextFixture;
import io.zeph.controller.internal.trustee.core.CachedPeer;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Role;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OwnerCountTest extends ContextFixture {
  private final Members members = new Members();

  @Test
  void owner_countsOnce_untilAllOfItsStreamsDropOut() {
    IntStream.of(0, 1, 0, 2, 2).forEach(owner -> add(owner, 0, DAY));
    OwnerCount count = new OwnerCount(context, members);

    assertThat(count.repeatsOwner()).isTrue();
    assertThat(count.ownersWithout(Members.dropouts())).isEqualTo(3);
    assertThat(count.ownersWithout(Members.dropouts(0, 3))).isEqualTo(3);
    assertThat(count.ownersWithout(Members.dropouts(0, 2))).isEqualTo(2);
    assertThat(count.ownersWithout(Members.dropouts(1, 3, 4))).isEqualTo(1);
  }

  @Test
  void owner_countsOnlyWhileItsCertificateHolds_whicheverWayTheClockGoes() {
    add(0, 0, MINUTE);
    add(1, 2 * MINUTE, DAY);
    add(2, 0, DAY);
    OwnerCount count = new OwnerCount(context, members);

    assertThat(count.repeatsOwner()).isFalse();
    assertThat(Stream.of(MINUTE, MINUTE + 1, 2 * MINUTE, 2 * MINUTE - 1))
        .map(
            time -> {
              setClock(time);
              return count.ownersWithout(Members.dropouts());
            })
        .containsExactly(2, 1, 2, 1);
  }

  @Test
  void revokedStream_neitherKeepsItsOwnerNorTakesItAway() {
    Bytes first = add(0, 0, DAY);
    add(0, 0, DAY);
    OwnerCount count = new OwnerCount(context, members);

    revoke(first);
    count.expire();

    assertThat(count.ownersWithout(Members.dropouts(0))).isOne();
    assertThat(count.ownersWithout(Members.dropouts(1))).isZero();
  }

  @Test
  void round_doesNotGoThroughTheRoster() {
    add(0, 0, DAY);
    revoke(add(1, 0, DAY));
    OwnerCount count = new OwnerCount(context, members);

    assertThat(members.readsDuring(() -> count.ownersWithout(Members.dropouts(0)))).isZero();
  }

  private Bytes add(int owner, long from, long until) {
    Bytes certificate = certify(Role.OWNER, from, until);
    members.add(owner, new CachedPeer(certificate, context), null);
    return certificate;
  }
}
