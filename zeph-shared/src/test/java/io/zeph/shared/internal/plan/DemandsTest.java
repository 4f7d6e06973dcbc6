package io.zeph.shared.internal.plan;

import static io.zeph.shared.internal.plan.Plans.plan;
import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.shared.internal.schema.MetadataAttribute;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DemandsTest {
  private static Demands demands(
      int clients, int collusionPpm, int colluders, Distortion... distortions) {
    return new Demands(
        true,
        true,
        clients,
        collusionPpm,
        colluders,
        Set.of(),
        Map.of(),
        List.of(distortions),
        Set.of());
  }

  @ParameterizedTest
  @CsvSource({
    "20, 0, 20, 11,", "20, 0, 19, 11, FLOOR_TOO_LOW", "20, 0, 20, 10, COLLUDERS_TOO_FEW",
    "5, 0, 13, 11,", "5, 0, 12, 11, FLOOR_TOO_LOW", "20, 15, 20, 14, COLLUDERS_TOO_FEW",
    "5, 0, 100, 2147483647, FLOOR_TOO_LOW"
  })
  void check_holdsFloorAndColluders(
      int clients, int least, int floor, int colluders, Refusal refusal) {
    assertThat(
            demands(clients, 100_000, least).check(plan(Condition.ALWAYS, floor, colluders), 101))
        .isEqualTo(Optional.ofNullable(refusal));
  }

  @Test
  void check_weakerDistortion_isRefused() {
    Demands demands = demands(2, 0, 0, new Distortion("kwh", 5, 0));
    assertThat(demands.check(plan(Condition.ALWAYS, 2, 0, new Distortion("kwh", 5, 0)), 2))
        .isEmpty();
    assertThat(demands.check(plan(Condition.ALWAYS, 2, 0, new Distortion("kwh", 4, 0)), 2))
        .contains(Refusal.DISTORTION_REQUIRED);
  }

  @ParameterizedTest
  @CsvSource({
    "1, 0, 0, 2",
    "1, 300000, 0, 3",
    "1, 900000, 0, 20",
    "10, 300000, 0, 10",
    "10, 0, 50, 52"
  })
  void leastRoster_leavesTwoHonestOwners(int clients, int collusionPpm, int colluders, int least) {
    Demands demands = demands(clients, collusionPpm, colluders);
    assertThat(demands.leastRoster()).isEqualTo(least);
    assertThat(least - demands.colludersAmong(least)).isGreaterThanOrEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource({
    "true, true, true, CHOSEN_BY_ID",
    "false, true, true,",
    "true, false, true,",
    "true, true, false,"
  })
  void check_choiceById_isRefusedForAHiddenOwnerWithoutABudget(
      boolean hidden, boolean exact, boolean byId, Refusal refusal) {
    Demands demands =
        new Demands(
            hidden, true, 2, 0, 0, exact ? Set.of("kwh") : Set.of(), Map.of(), List.of(), Set.of());
    Condition filter = new Condition.IsNull(byId ? MetadataAttribute.STREAM_ID : "region");

    assertThat(demands.check(plan(filter, 2, 0), 2)).isEqualTo(Optional.ofNullable(refusal));
  }
}
