package io.zeph.tests.simulation;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.message.Descriptor;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.Window;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** The sets that the liar can show to trustees for one window. */
final class Descriptors {
  private final Stage stage;
  private final Dice dice;
  private final Bytes plan;
  private final Window window;

  Descriptors(Stage stage, Bytes plan, Window window) {
    this.stage = stage;
    this.plan = plan;
    this.window = window;
    dice = stage.scheduler().dice;
  }

  /**
   * Each batch omits the seats that are not wanted. A seat without a token is left out, or gets a
   * copy of another's descriptor.
   */
  List<Descriptor> of(BitSet seats) {
    Map<Integer, Descriptor> made =
        stage.wire().descriptors.getOrDefault(new Wire.Slot(plan, window.start()), Map.of());
    Set<Descriptor> set = new LinkedHashSet<>();
    for (int seat : seats.stream().toArray()) {
      RosterEntry entry = stage.wire().rosters.get(plan).get(seat);
      if (made.containsKey(seat)) {
        set.add(keeping(made.get(seat), seats::get));
      } else if (entry != null && Roster.keysOfParty(entry).equals(stage.cast().accomplice)) {
        set.add(ofAccomplice(seat));
      } else if (!set.isEmpty() && dice.chance(0.3)) {
        Descriptor other = set.iterator().next();
        set.add(
            new Descriptor(List.of(seat), other.salt(), other.tags(), Bytes.EMPTY, Bytes.EMPTY));
      }
    }
    return List.copyOf(set);
  }

  /** One seat's token would weigh double. */
  List<Descriptor> withOverlap(List<Descriptor> honest) {
    List<Descriptor> set = new ArrayList<>(honest);
    Descriptor victim = dice.pick(honest);
    int twice = dice.pick(Wire.seatsOf(victim));
    set.add(dice.below(set.size() + 1), keeping(victim, seat -> seat == twice));
    return set;
  }

  List<Descriptor> withOneAltered(List<Descriptor> honest) {
    List<Descriptor> set = new ArrayList<>(honest);
    Descriptor old = set.remove(dice.below(set.size()));
    List<Integer> members = new ArrayList<>(old.members());
    BitSet proving = BitSet.valueOf(old.proving().asBuffer());
    Bytes salt = old.salt();
    switch (dice.below(4)) {
      case 0 -> proving.flip(dice.below(members.size()));
      case 1 -> salt = Bytes.of(new byte[Descriptor.SALT_LENGTH]);
      case 2 -> members.add(members.get(members.size() - 1) + 1);
      default -> members.remove(0);
    }
    set.add(
        new Descriptor(members, salt, old.tags(), Bytes.of(proving.toByteArray()), old.omitted()));
    return set;
  }

  private static Descriptor keeping(Descriptor descriptor, IntPredicate seats) {
    BitSet positions = new BitSet();
    IntStream.range(0, descriptor.members().size())
        .filter(at -> seats.test(descriptor.members().get(at)))
        .forEach(positions::set);
    return descriptor.only(positions);
  }

  private Descriptor ofAccomplice(int seat) {
    Descriptor untagged =
        new Descriptor(
            List.of(seat),
            Bytes.of(new byte[Descriptor.SALT_LENGTH]),
            List.of(),
            Bytes.EMPTY,
            Bytes.EMPTY);
    Bytes hash = untagged.hash(plan, window, stage.wire().rosters.get(plan)::leaf);
    List<Bytes> listed =
        stage.wire().plans.get(plan).setup().thirdParties().orElseThrow().certificates();
    return untagged.with(
        stage.cast().trustees.stream()
            .filter(each -> listed.contains(each.certificate()))
            .map(each -> each.key(stage.cast().accomplice, plan).tag(hash))
            .toList());
  }
}
