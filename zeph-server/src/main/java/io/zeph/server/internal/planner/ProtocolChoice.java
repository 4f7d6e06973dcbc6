package io.zeph.server.internal.planner;

import io.zeph.crypto.internal.identity.Identity;
import io.zeph.server.internal.message.NoiseShares;
import io.zeph.server.internal.message.Period;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.schema.Protocol;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/** A protocol, with whatever else all the streams of one group must agree on. */
public interface ProtocolChoice {
  Protocol protocol();

  /** Why a stream cannot be on the group's roster, if it cannot. */
  Optional<Refusal> refusalOf(Candidate candidate);

  /** The trustees or the light server of a roster. */
  List<Identity> thirdParties(List<Candidate> roster);

  /** Whether a roster has the parties that the protocol needs. */
  boolean canRun(List<Candidate> roster);

  /** The protocol's own limit on the size of a roster. */
  default Optional<Refusal> checkSize(int streams) {
    return Optional.empty();
  }

  NoiseShares noise(Group group);

  /** Whether owners pay for a window before its set is known, and so even if it is withheld. */
  boolean chargesWithheldWindows();

  /** Whether one stream's spent time or budget gets a window refused for all. */
  boolean refusesWholeWindows();

  /** For EXPLAIN: whom the owners trust besides each other. "and that ..." follows it. */
  String trust(Group group);

  /** For EXPLAIN: adds any further properties with their values. */
  default void explain(Group group, Period period, BiConsumer<String, String> lines) {}
}
