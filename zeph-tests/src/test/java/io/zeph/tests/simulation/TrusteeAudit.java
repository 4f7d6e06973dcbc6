package io.zeph.tests.simulation;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.release.RecipientPad;
import io.zeph.shared.internal.message.Descriptor;
import io.zeph.shared.internal.message.TrusteeAnswer;
import io.zeph.shared.internal.plan.Plan;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Holds each of a trustee's answers against the tokens that controllers really made. */
final class TrusteeAudit {
  /** Below this, 96 draws are never all zero. */
  static final long REAL_NOISE_MICROS = 1_000_000;

  private record Place(Bytes trustee, Wire.Slot slot) {}

  private final Stage stage;
  private final TokenAudit tokens;
  private final Map<Place, TrusteeAnswer> answers = new HashMap<>();

  TrusteeAudit(Stage stage, TokenAudit tokens) {
    this.stage = stage;
    this.tokens = tokens;
  }

  void onAnswer(byte[] message) {
    if (!TrusteeAnswer.FORMAT.matches(message)) {
      return;
    }
    TrusteeAnswer answer = TrusteeAnswer.FORMAT.decodeTagged(message);
    if (answer.refusal() != null) {
      stage.scheduler().count("trustee refused: " + answer.refusal().code());
      return;
    }
    Wire.Slot slot = new Wire.Slot(answer.plan(), answer.windowStart());
    TrusteeAnswer earlier = answers.putIfAbsent(new Place(answer.trustee(), slot), answer);
    Invariant.TRUSTEE_ANSWERS_ONCE.require(
        earlier == null || earlier.equals(answer),
        () -> "another set or other noise: " + Trace.of(message));
    stage.scheduler().count(earlier == null ? "trustee answers" : "trustee answers resent");
    if (earlier == null) {
      List<TokenAudit.Masked> set =
          stage.wire().trusteeSets.get(answer.setHash()).stream()
              .map(descriptor -> madeFor(slot, descriptor))
              .toList();
      checkFloor(set);
      checkValues(answer, set);
    }
  }

  private TokenAudit.Masked madeFor(Wire.Slot slot, Descriptor descriptor) {
    TokenAudit.Masked made = tokens.masked(slot, descriptor.members().get(0));
    Invariant.FLOOR_HOLDS.require(
        made != null && made.token().descriptor().equals(descriptor),
        () -> "a trustee took the invented " + descriptor);
    return made;
  }

  private static void checkFloor(List<TokenAudit.Masked> set) {
    long hiding =
        set.stream()
            .filter(TokenAudit.Masked::hidesOthers)
            .map(each -> each.token().party())
            .distinct()
            .count();
    Invariant.FLOOR_HOLDS.require(
        set.stream().allMatch(each -> each.floor() <= hiding),
        () -> "a trustee answered for " + hiding + " owners");
  }

  private static long provers(List<TokenAudit.Masked> set) {
    return set.stream()
        .filter(each -> each.token().descriptor().provesAt(0))
        .map(TokenAudit.Masked::owner)
        .distinct()
        .count();
  }

  /** An answer that takes off the set's masks and no others leaves every late token masked. */
  private void checkValues(TrusteeAnswer answer, List<TokenAudit.Masked> set) {
    Cast.Notary trustee =
        stage.cast().trustees.stream()
            .filter(each -> each.id().equals(answer.trustee()))
            .findFirst()
            .orElseThrow();
    Plan plan = stage.wire().plans.get(answer.plan());
    long[] rest = answer.values().array().clone();
    set.forEach(
        each -> trustee.key(each.owner(), answer.plan()).addMask(each.descriptorHash(), rest));
    if (plan.recipient() != null) {
      // The liar's own recipient is never on a plan that a controller has answered.
      Invariant.ONLY_THE_RECIPIENT_OPENS.require(
          RecipientPad.remove(
              stage.cast().recipient,
              answer.plan(),
              answer.windowStart(),
              answer.sealedPad(),
              rest),
          () -> "an answer is not sealed to the recipient");
    }
    int opened = rest.length;
    if (set.stream().anyMatch(each -> !each.token().descriptor().provesAt(0))) {
      opened -= plan.holderBits();
      Invariant.HOLDERS_STAY_HIDDEN.require(
          Arrays.stream(rest, opened, rest.length).noneMatch(word -> word == 0),
          () -> "a trustee opens the bits of a whole set with only " + provers(set) + " provers");
    }
    boolean exact = Arrays.stream(rest, 0, opened).allMatch(word -> word == 0);
    if (plan.disclosure().epsilonMicros() == REAL_NOISE_MICROS) {
      stage.scheduler().count("trustee noise");
      Invariant.BUDGET_HOLDS.require(!exact, () -> "a trustee added no noise");
    } else {
      Invariant.ONLY_THE_SET_OPENS.require(
          exact, () -> "an answer is not the sum of the set's masks");
    }
  }
}
