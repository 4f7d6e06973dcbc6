package io.zeph.shared.internal.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.shared.internal.roster.RosterOwners;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BitGiversTest {
  /** A letter is a member's owner, in upper case if it counts; the floor is two. */
  @ParameterizedTest
  @CsvSource({
    "AB, 11, 11",
    "Ab, 11, 00",
    "AA, 11, 00",
    "ABc, 111, 111",
    "ABCD, 0000, 0000",
    "ABC, 110, 000",
    "ABCD, 1100, 1100",
    "ABCD, 0111, 0110",
    "ABCDE, 01111, 01110",
    "ABCDe, 11110, 11000",
    "ABCDD, 11100, 11000",
    "ABCDA, 01111, 01101",
    "AB, 111, 11",
    "AbCDE, 01111, 01110"
  })
  void among_leavesTheFloorOnBothSides_orNobodyOut(String owners, String provers, String givers) {
    BitSet members = new BitSet();
    members.set(0, owners.length());
    BitSet counted = new BitSet();
    members.stream().filter(at -> Character.isUpperCase(owners.charAt(at))).forEach(counted::set);

    assertThat(
            new BitGivers(members, counted, new RosterOwners(owners.length(), owners::charAt), 2)
                .among(bits(provers)))
        .isEqualTo(bits(givers));
  }

  private static BitSet bits(String digits) {
    BitSet bits = new BitSet();
    IntStream.range(0, digits.length()).filter(at -> digits.charAt(at) == '1').forEach(bits::set);
    return bits;
  }
}
