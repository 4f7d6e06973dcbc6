package io.zeph.controller.internal.plan;

import io.zeph.controller.internal.budget.ReleasePurpose;
import io.zeph.controller.internal.owner.OwnedStream;
import io.zeph.crypto.internal.Secret;
import io.zeph.shared.internal.plan.AttributeBudget;
import io.zeph.shared.internal.plan.Distortion;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.schema.Schema;
import java.util.List;

/** On what terms a stream may take part: the strictest of all the policies that have a say. */
public record ReleaseTerms(
    OwnedStream stream,
    int epoch,
    Schema schema,
    OutputMap map,
    ReleasePurpose purpose,
    List<AttributeBudget> budgets,
    List<Distortion> distortions) {

  public Secret master() {
    return stream.state().epochs().get(epoch).master();
  }
}
