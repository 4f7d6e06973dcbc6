package io.zeph.controller.internal.plan;

import io.zeph.controller.internal.budget.ReleasePurpose;
import io.zeph.controller.internal.owner.OwnedStream;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.stream.StreamKeys;
import io.zeph.shared.internal.plan.AttributeBudget;
import io.zeph.shared.internal.plan.Distortion;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.schema.Schema;
import java.util.List;

/** On what terms a stream may take part: the strictest of all the policies that have a say. */
public final class ReleaseTerms {

  /** The part that follows from the plan, the schema and the policies alone. */
  record Shared(
      Schema schema,
      OutputMap map,
      OpenedColumns columns,
      ReleasePurpose purpose,
      List<AttributeBudget> budgets,
      List<Distortion> distortions,
      boolean shifted,
      boolean hidesAll,
      WindowVerdict windows) {}

  private final OwnedStream stream;
  private final int epoch;
  final Shared shared;

  ReleaseTerms(OwnedStream stream, int epoch, Shared shared) {
    this.stream = stream;
    this.epoch = epoch;
    this.shared = shared;
  }

  public OwnedStream stream() {
    return stream;
  }

  public int epoch() {
    return epoch;
  }

  public Schema schema() {
    return shared.schema();
  }

  public OutputMap map() {
    return shared.map();
  }

  public OpenedColumns columns() {
    return shared.columns();
  }

  public ReleasePurpose purpose() {
    return shared.purpose();
  }

  public List<AttributeBudget> budgets() {
    return shared.budgets();
  }

  public List<Distortion> distortions() {
    return shared.distortions();
  }

  /** Whether none of the attributes that the plan reads is public. */
  public boolean hidesAll() {
    return shared.hidesAll();
  }

  public Secret master() {
    return stream.state().epochs().get(epoch).master();
  }

  public StreamKeys keys() {
    return stream.keys(epoch);
  }
}
