package io.zeph.server.internal.planner;

import io.zeph.crypto.internal.identity.Identity;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.catalog.Catalog;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.proved.FunctionShape;
import io.zeph.shared.internal.proved.ProofKeys;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.schema.Schema;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * What the protocols share while one query is planned.
 *
 * @param latest the newest version of the query's schema
 * @param service the name by which policies know this service
 * @param trustees those that the operator works with, and whose certificates hold
 * @param proofKeys finds those of a proved function
 */
public record PlannerContext(
    BoundQuery query,
    Schema latest,
    Catalog catalog,
    String service,
    List<Identity> trustees,
    Function<FunctionShape, Optional<ProofKeys>> proofKeys,
    long now) {
  /** Whether a stream's policy names this protocol for what the query reads. */
  public boolean asksFor(Candidate candidate, Protocol protocol) {
    return candidate.protocol() == protocol;
  }

  /** Refuses a stream that must be hidden in a population, and asks for another protocol. */
  public Optional<Refusal> checkProtocol(Candidate candidate, Protocol protocol) {
    return candidate.demands().hidden() && !asksFor(candidate, protocol)
        ? Optional.of(Refusal.WRONG_PROTOCOL)
        : Optional.empty();
  }

  public List<String> trusteeNames() {
    return trustees.stream().map(Identity::name).toList();
  }
}
