package io.zeph.controller.internal.plan;

import io.zeph.controller.internal.owner.OwnedStream;
import io.zeph.controller.internal.spend.Allowance;
import io.zeph.controller.internal.spend.Purpose;
import io.zeph.crypto.internal.Secret;
import io.zeph.shared.internal.plan.Distortion;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.schema.Schema;
import java.util.List;

/** On what terms a stream may take part: the strictest of all the policies that have a say. */
public record Terms(
    OwnedStream stream,
    int epoch,
    Schema schema,
    OutputMap map,
    Purpose purpose,
    List<Allowance> allowances,
    List<Distortion> distortions) {

  public Secret master() {
    return stream.state().epochs().get(epoch).master();
  }
}
