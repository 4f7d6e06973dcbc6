package io.zeph.crypto.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class PositionTest {
  private static final List<Position> RISING =
      List.of(Position.border(6), Position.inside(6), Position.border(7), Position.inside(7));

  @Test
  void sortKeys_areThoseThatStoresHold() {
    assertThat(RISING).map(Position::sortKey).containsExactly(12L, 13L, 14L, 15L);
    assertThat(Position.END.sortKey()).isEqualTo(Long.MAX_VALUE);
  }

  @Test
  void border_comesBeforeTheInsideOfItsTick_andEndsTheTickBefore() {
    assertThat(RISING)
        .map(each -> each.isAfterBorder(7))
        .containsExactly(false, false, false, true);
    assertThat(RISING).map(each -> each.isBorder(7)).containsExactly(false, false, true, false);
    assertThat(RISING).map(Position::lastCoveredTick).containsExactly(5L, 6L, 6L, 7L);
  }

  @Test
  void node_isNotAfterAnotherPlaceInsideItsTick() {
    Node node = new Node(6, true, new Nonce(1, 1));

    assertThat(RISING).map(node::isAfter).containsExactly(true, false, false, false);
  }
}
