package io.zeph.shared.internal.roster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RepeatsTest {
  @Test
  void find_withAnyHashesOfTheValues_equalsASearch() {
    Random random = new Random(1);
    for (int run = 0; run < 300; run++) {
      int seats = random.nextInt(200);
      List<Integer> values = new ArrayList<>();
      for (int seat = 0; seat < seats; seat++) {
        values.add(random.nextInt(5) == 0 ? null : random.nextInt(3 * seats));
      }
      int[] hashes = Repeats.hashesOf(seats, values::get);
      int distinctHashes = 1 << random.nextInt(12);
      Arrays.setAll(hashes, seat -> hashes[seat] % distinctHashes);
      Map<Integer, Integer> expected = new HashMap<>();
      for (int seat = 0; seat < seats; seat++) {
        if (values.get(seat) != null && values.indexOf(values.get(seat)) < seat) {
          expected.put(seat, values.indexOf(values.get(seat)));
        }
      }

      Map<Integer, Integer> found = new HashMap<>();
      Repeats.find(hashes, values::get, found::put);

      assertThat(found).isEqualTo(expected);
    }
  }
}
