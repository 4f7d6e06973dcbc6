package io.zeph.controller.internal.token;

import io.zeph.controller.internal.budget.Account;
import io.zeph.controller.internal.budget.ReleaseLog;
import io.zeph.controller.internal.budget.ReleasePurpose;
import io.zeph.controller.internal.owner.OwnedStream;
import io.zeph.controller.internal.owner.OwnerStore;
import io.zeph.controller.internal.plan.PolicyEnforcer;
import io.zeph.controller.internal.plan.ReleaseTerms;
import io.zeph.party.internal.runtime.AnswerStore;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.internal.plan.Checked;

/** The parts of a controller that the issuers of all protocols share. */
public record TokenContext(
    PartyContext party,
    PolicyEnforcer enforcer,
    Reservations reservations,
    ReleaseLog releases,
    AnswerStore answers,
    Replies replies) {
  /** Reads what the owners have released so far. */
  public static TokenContext load(PartyContext party, OwnerStore owners, PolicyEnforcer enforcer) {
    Replies replies = new Replies(party);
    return new TokenContext(
        party,
        enforcer,
        new Reservations(party, enforcer, replies),
        new ReleaseLog(party.ledger(), name -> owners.stream(name).owner().account()),
        new AnswerStore(party),
        replies);
  }

  /** Checks a claim against the policies and the ledger once more. */
  public Checked<StreamToken> authorize(Claim claim) {
    Checked<ReleaseTerms> terms =
        enforcer.check(claim.member, claim.request.epoch(), claim.window());
    return terms.isRefused()
        ? Checked.refuse(terms.refusal())
        : Checked.accept(new StreamToken(claim, terms.value()));
  }

  /**
   * Records for good that a stream's window is released.
   *
   * @param owners how many owners the stream is known to be hidden among
   */
  public void spend(StreamToken token, int owners) {
    OwnedStream stream = token.terms().stream();
    Account account = stream.owner().account();
    ReleasePurpose purpose = token.terms().purpose();
    if (token.member().plan().isOfPopulation() && token.member().participant().party().isShared()) {
      releases.recordShared(
          account, stream.name(), stream.number(), purpose, token.window(), owners, party.now());
    } else {
      releases.record(account, stream.name(), purpose, token.window(), owners, party.now());
    }
  }

  /** Writes what is gathered in memory, so that many streams cost one write. */
  public void beforeCommit() {
    reservations.save();
    releases.save(party.now());
    replies.save();
  }
}
