package io.zeph.tests.simulation;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.release.RecipientPad;
import io.zeph.shared.internal.message.Descriptor;
import io.zeph.shared.internal.message.TrusteeAnswer;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.wire.Words;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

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
      Wire.Announced set = stage.wire().sets.get(answer.setHash());
      List<Descriptor> descriptors = stage.wire().trusteeSets.get(answer.setHash());
      tokens.checkRoster(set);
      tokens.checkDelegations(set, set.plan().floor());
      List<TokenAudit.Covered> streams =
          descriptors.stream().flatMap(descriptor -> madeFor(set, descriptor)).toList();
      Invariant.ANSWER_COVERS_ITS_SEATS.require(
          descriptors.stream().mapToInt(each -> Wire.seatsOf(each).size()).sum()
              == set.members().size(),
          () -> "a trustee took a seat twice in " + descriptors);
      Invariant.FLOOR_HOLDS.require(
          TokenAudit.meetFloors(streams), () -> "a trustee answered for " + set.streams());
      checkValues(answer, set, descriptors);
    }
  }

  /** The streams behind a descriptor. The accomplice can tag its own seats, which have none. */
  private Stream<TokenAudit.Covered> madeFor(Wire.Announced set, Descriptor descriptor) {
    if (Wire.seatsOf(descriptor).size() < descriptor.members().size()) {
      stage.scheduler().count("sets with omitted members");
    }
    return Wire.seatsOf(descriptor).stream()
        .filter(
            seat -> !Roster.keysOfParty(set.members().get(seat)).equals(stage.cast().accomplice))
        .map(
            seat -> {
              TokenAudit.Masked made = tokens.masked(set.slot(), seat);
              Invariant.FLOOR_HOLDS.require(
                  made != null && made.descriptor().equals(TokenAudit.whole(descriptor)),
                  () -> "a trustee took the invented " + descriptor);
              return made.stream();
            });
  }

  /** An answer that takes off the set's masks and no others leaves every late token masked. */
  private void checkValues(TrusteeAnswer answer, Wire.Announced set, List<Descriptor> descriptors) {
    Cast.Notary trustee =
        stage.cast().trustees.stream()
            .filter(each -> each.id().equals(answer.trustee()))
            .findFirst()
            .orElseThrow();
    Plan plan = stage.wire().plans.get(answer.plan());
    long[] rest = answer.values().array().clone();
    Roster roster = stage.wire().rosters.get(answer.plan());
    boolean allProve = true;
    for (Descriptor descriptor : descriptors) {
      long[] masks = new long[descriptor.members().size() * rest.length];
      trustee
          .key(Roster.keysOfParty(roster.get(descriptor.members().get(0))), answer.plan())
          .addMask(descriptor.hash(answer.plan(), set.message().window(), roster::leaf), masks);
      for (int seat : Wire.seatsOf(descriptor)) {
        int at = descriptor.members().indexOf(seat);
        Words.wrap(TokenAudit.stretch(masks, at, plan)).addTo(rest);
        allProve &= descriptor.provesAt(at);
      }
    }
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
    if (!allProve) {
      opened -= plan.holderBits();
      Invariant.HOLDERS_STAY_HIDDEN.require(
          Arrays.stream(rest, opened, rest.length).noneMatch(word -> word == 0),
          () -> "a trustee opens the bits of a whole set in which some prove nothing");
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
