package io.zeph.controller.internal.plan;

import io.zeph.controller.internal.budget.ReleasePurpose;
import io.zeph.controller.internal.owner.OwnedStream;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.stream.ColumnSpec;
import io.zeph.crypto.internal.stream.StreamCipher;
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

  /** The part that follows from the plan, the schema and the policies alone. */
  record Shared(
      OutputMap map,
      ReleasePurpose purpose,
      List<AttributeBudget> budgets,
      List<Distortion> distortions,
      boolean shifted) {}

  public Secret master() {
    return stream.state().epochs().get(epoch).master();
  }

  /** A cipher that has the keys of the opened columns only. The caller closes it. */
  public StreamCipher cipher() {
    return StreamCipher.create(
        master(),
        stream.name(),
        map.columns().stream()
            .map(column -> new ColumnSpec(column.definition(), column.width()))
            .toList(),
        schema.skipTicks());
  }
}
