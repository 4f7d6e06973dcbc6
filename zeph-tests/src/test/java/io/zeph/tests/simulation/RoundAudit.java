package io.zeph.tests.simulation;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.message.LightAnswer;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.Window;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;

/** Holds each of a light server's answers against the reports that devices really sent. */
final class RoundAudit {
  private record Place(Bytes lightServer, Wire.Slot slot) {}

  private final Stage stage;
  private final TokenAudit tokens;
  private final Map<Place, LightAnswer> answers = new HashMap<>();

  RoundAudit(Stage stage, TokenAudit tokens) {
    this.stage = stage;
    this.tokens = tokens;
  }

  void onAnswer(byte[] message) {
    if (!LightAnswer.FORMAT.matches(message)) {
      return;
    }
    LightAnswer answer = LightAnswer.FORMAT.decodeTagged(message);
    if (answer.refusal() != null) {
      stage.scheduler().count("light server refused: " + answer.refusal().code());
      return;
    }
    Place place =
        new Place(answer.lightServer(), new Wire.Slot(answer.plan(), answer.windowStart()));
    LightAnswer earlier = answers.putIfAbsent(place, answer);
    Invariant.TRUSTEE_ANSWERS_ONCE.require(
        earlier == null || earlier.equals(answer), () -> "another set: " + Trace.of(message));
    stage.scheduler().count(earlier == null ? "rounds opened" : "rounds resent");
    if (earlier == null) {
      check(stage.wire().sets.get(answer.setHash()));
    }
  }

  boolean hasOpened(Bytes plan) {
    return answers.keySet().stream().anyMatch(place -> place.slot().plan().equals(plan));
  }

  private void check(Wire.Announced set) {
    tokens.checkRoster(set);
    Window round = set.message().window();
    Collection<RosterEntry> members = set.members().values();
    long owners = members.stream().map(RosterEntry::certificate).distinct().count();
    Invariant.FLOOR_HOLDS.require(
        owners >= Rule.PROVED.floor && round.length() == Rule.PROVED.window,
        () -> "a light server opened %s of %d owners".formatted(round, owners));
    // The answer opens nothing unless each of these devices has reported.
    if (members.stream().allMatch(entry -> stage.oracle().hasReported(entry, round))) {
      members.forEach(
          entry ->
              tokens.spend(
                  stage.oracle().stream(entry.stream()), "level", EnumSet.of(Rule.PROVED), set));
    }
  }
}
