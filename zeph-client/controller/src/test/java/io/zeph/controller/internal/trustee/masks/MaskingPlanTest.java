package io.zeph.controller.internal.trustee.masks;

import static io.zeph.controller.internal.Deployment.DAY;
import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.internal.ContextFixture;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.mask.PairSecrets;
import io.zeph.crypto.internal.mask.TrusteeKey;
import io.zeph.party.internal.plan.PlanRoster;
import io.zeph.party.internal.runtime.TimeBounds;
import io.zeph.shared.internal.message.Descriptor;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.CellWords;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Committee;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Opening;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.ProtocolSetup;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.RowSensitivity;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.plan.Windows;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MaskingPlanTest extends ContextFixture {
  private static final Bytes ID = Bytes.of(new byte[32]);
  private static final Bytes SALT = Bytes.of(new byte[Descriptor.SALT_LENGTH]);
  private static final Window WINDOW = minutes(0, 1);
  private static final RowSensitivity ONE_A_TICK = new RowSensitivity(1, Bytes.fromHex("01"));
  private static final CellWords ONE_BIT = new CellWords(3, List.of(), 0, 1);

  private final PrivateKeys self = PrivateKeys.generate(context.random());
  private final PrivateKeys controller = PrivateKeys.generate(context.random());
  private final List<RosterEntry> entries = new ArrayList<>();

  private PlanRoster roster;

  @BeforeEach
  void seatThreeOwners() {
    IntStream.range(0, 3).forEach(unused -> seat(certify(Role.OWNER, controller, 0, DAY), 1));
  }

  @Test
  void windows_runUntilTheYear10000() {
    MaskingPlan held = heldPlan(0, List.of(), null);
    long end = TimeBounds.END_OF_TIME;

    assertThat(held.size()).isEqualTo(3);
    assertThat(held.check(new Window(end - MINUTE, end))).isNull();
    assertThat(held.check(new Window(end, end + MINUTE))).isEqualTo(Refusal.INVALID_WINDOW);
  }

  @Test
  void holderBits_stayMaskedUnlessTheirOwnersMeetTheFloor() {
    MaskingPlan held = heldPlan(0, List.of(), ONE_BIT);
    long[] all = new long[2];
    long[] two = new long[2];

    assertThat(unmask(held, set(3, all)).value()).containsExactly(all).doesNotContain(0);
    assertThat(unmask(held, set(2, two)).value()).containsExactly(two[0], 0);
  }

  @Test
  void holderBits_thatHideBehindARevokedProver_stayMasked() {
    seatThreeOwners();
    MaskingPlan held = heldPlan(0, List.of(), ONE_BIT);
    long[] all = new long[2];
    List<Descriptor> set = set(3, all);
    assertThat(unmask(held, set).value()).startsWith(all[0]).doesNotContain(0, all[1]);

    revoke(entries.get(0).certificate());

    assertThat(unmask(held, set).value()).containsExactly(all[0], 0);
  }

  @Test
  void noisyAnswer_hasAWholeDrawOfItsOwn() {
    MaskingPlan held = heldPlan(1_000_000, List.of(ONE_A_TICK), null);
    long[] exact = new long[1];
    List<Descriptor> set = set(0, exact);

    double variance =
        IntStream.range(0, 2000)
            .mapToDouble(unused -> Math.pow((double) (unmask(held, set).value()[0] - exact[0]), 2))
            .average()
            .orElseThrow();

    double q = Math.exp(-1.0 / MINUTE);
    assertThat(variance / (2 * q / Math.pow(1 - q, 2))).isBetween(0.8, 1.2);
  }

  @Test
  void noisyPlan_withoutAScaleToDrawFromForEachRow_getsNoAnswer() {
    assertThat(List.of(heldPlan(1, List.of(), null), heldPlan(-1, List.of(ONE_A_TICK), null)))
        .map(held -> unmask(held, set(0, new long[1])).refused())
        .containsOnly(Refusal.INVALID_PLAN);
  }

  @Test
  void refusal_namesABoundedNumberOfWrongTags() {
    seat(entries.get(0).certificate(), 10_000);
    List<Descriptor> untagged =
        IntStream.range(0, entries.size())
            .mapToObj(
                member ->
                    new Descriptor(List.of(member), SALT, List.of(), Bytes.EMPTY, Bytes.EMPTY))
            .toList();
    List<Integer> wrong = new ArrayList<>();

    assertThat(heldPlan(0, List.of(), null).unmask(WINDOW, untagged, wrong).refused())
        .isEqualTo(Refusal.INVALID_DESCRIPTOR);
    assertThat(wrong).hasSize(10_000);
  }

  private void seat(Bytes certificate, int streams) {

    for (int i = 0; i < streams; i++) {
      entries.add(new RosterEntry("s" + entries.size(), certificate, true));
    }
  }

  /** For one row, in minutes of the shortest ticks. */
  private MaskingPlan heldPlan(long epsilonMicros, List<RowSensitivity> reaches, CellWords cells) {
    Disclosure disclosure =
        new Disclosure(
            "Meter",
            1,
            1,
            Disclosure.Scope.POPULATION,
            List.of(new Opening(ID, List.of(List.of(0)))),
            List.of(),
            List.of(),
            new Windows(MINUTE, Windows.UTC),
            epsilonMicros);
    Committee committee = new Committee(List.of(certify(Role.TRUSTEE, self, 0, DAY)), 3, reaches);
    Plan plan =
        plan(new ProtocolSetup.Trustees(committee), disclosure, 3, 1, entries.size(), cells);
    roster = rosterOf(plan, entries);
    return new MaskingPlan(context, ID, plan, roster, new PairSecrets(self), self.publicKeys(), 0);
  }

  /** All members, of whom the first few give holder bits. It subtracts their masks. */
  private List<Descriptor> set(int provers, long[] values) {
    TrusteeKey key =
        new TrusteeKey(
            controller.agree(self.publicKeys()), ID, controller.publicKeys(), self.publicKeys());
    List<Descriptor> set = new ArrayList<>();
    for (int member = 0; member < roster.seats().size(); member++) {
      Descriptor descriptor =
          new Descriptor(
              List.of(member),
              SALT,
              List.of(),
              member < provers ? Bytes.of(new byte[] {1}) : Bytes.EMPTY,
              Bytes.EMPTY);
      Bytes hash = descriptor.hash(ID, WINDOW, roster::leaf);
      key.subtractMask(hash, values);
      set.add(descriptor.with(List.of(key.tag(hash))));
    }
    return set;
  }

  private static Checked<long[]> unmask(MaskingPlan held, List<Descriptor> set) {
    return held.unmask(WINDOW, set, new ArrayList<>());
  }
}
