package io.zeph.controller.internal.budget;

import static io.zeph.controller.internal.Deployment.HOUR;
import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Windows;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReleasePurposeTest {
  @Test
  void releaseOf010_filledAFloor_ifItWasOfAPopulationAndNothingInItWasPublic() {
    assertThat(filledFloor(Disclosure.Scope.POPULATION, "exact", "noisy")).isTrue();
    assertThat(filledFloor(Disclosure.Scope.POPULATION, "exact", "public")).isFalse();
    assertThat(filledFloor(Disclosure.Scope.STREAM, "exact")).isFalse();
  }

  private static boolean filledFloor(Disclosure.Scope scope, String... attributes) {
    ReleasePurpose.Series series =
        new ReleasePurpose.Series(
            Bytes.EMPTY, "service", "query", "Meter", scope, new Windows(HOUR, Windows.UTC), 1);
    byte[] stored =
        ReleasePurpose.FORMAT.encodeFirstVersion(
            new ReleasePurpose.PurposeV1(
                series, List.of("exact"), List.of("noisy"), List.of(attributes)));
    return ReleasePurpose.FORMAT.decode(stored).fillsFloor();
  }
}
