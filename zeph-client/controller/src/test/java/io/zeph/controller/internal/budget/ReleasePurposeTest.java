package io.zeph.controller.internal.budget;

import static io.zeph.controller.internal.Deployment.HOUR;
import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Windows;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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

  /** A star marks a release under two options. */
  @ParameterizedTest
  @CsvSource({
    "own*, noisy*, false",
    "noisy*, own*, false",
    "noisy*, own, false",
    "own, noisy*, false",
    "noisy, own*, false",
    "own*, noisy, false",
    "noisy*, noisy*, false",
    "own, noisy, true",
    "noisy, own, true",
    "own*, own*, true",
    "exact, own*, true",
    "exact, noisy*, true",
    "own*, exact, true",
    "noisy*, exact, true",
    "mixed, own*, true",
    "own*, mixed, true",
    "public, own*, true",
    "public, noisy*, true"
  })
  void rulesOut_underTwoOptions_sparesOnlyOwnTotalsBesideCharges(
      String earlier, String later, boolean expected) {
    assertThat(purpose(earlier).rulesOut(purpose(later))).isEqualTo(expected);
  }

  @Test
  void rulesOut_twoOptionsOnOneAttribute_doNotSpareAnother() {
    List<String> both = List.of("x", "y");
    ReleasePurpose own =
        new ReleasePurpose(purpose("own").series(), both, List.of(), both, false, List.of("x"));
    ReleasePurpose noisy =
        new ReleasePurpose(purpose("noisy").series(), List.of(), both, both, true, List.of("x"));

    assertThat(own.rulesOut(noisy)).isTrue();
    assertThat(noisy.rulesOut(own)).isTrue();
  }

  /** A mixed release is a noisy one of a window that began under an exact option. */
  private static ReleasePurpose purpose(String text) {
    String kind = text.replace("*", "");
    boolean alone = kind.equals("own") || kind.equals("public");
    boolean charged = kind.equals("noisy") || kind.equals("mixed");
    boolean exclusive = !kind.equals("noisy") && !kind.equals("public");
    List<String> x = List.of("x");
    return new ReleasePurpose(
        new ReleasePurpose.Series(
            Bytes.EMPTY,
            "service",
            kind,
            "Meter",
            alone ? Disclosure.Scope.STREAM : Disclosure.Scope.POPULATION,
            new Windows(HOUR, Windows.UTC),
            charged ? 1 : 0),
        exclusive ? x : List.of(),
        charged ? x : List.of(),
        x,
        !alone,
        text.endsWith("*") ? x : List.of());
  }
}
