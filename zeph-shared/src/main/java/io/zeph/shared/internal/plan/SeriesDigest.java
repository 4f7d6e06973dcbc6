package io.zeph.shared.internal.plan;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.schema.Parameters;
import io.zeph.shared.internal.wire.DigestInput;
import io.zeph.shared.internal.wire.FormatId;

/**
 * The hash of what all generations of a plan share. Ledgers find answered windows by it, so it must
 * not change between releases: a new field is written last, and only when it is not at its default.
 */
public final class SeriesDigest {
  /** The plan's fields after its filter, which generations may change. Each is hashed as a zero. */
  private static final int VARYING_FIELDS = 10;

  private SeriesDigest() {}

  public static Bytes of(Plan plan) {
    DigestInput in = new DigestInput(FormatId.PLAN);
    in.text(plan.deployment()).text(plan.service()).text(plan.query()).text(plan.route());
    // A window is answered once, in whichever generation and under whichever protocol.
    in.number(0).number(0);
    write(plan.disclosure(), in);
    write(plan.filter(), in);
    for (int field = 0; field < VARYING_FIELDS; field++) {
      in.number(0);
    }
    Windows windows = plan.disclosure().windows();
    if (!windows.isPlain()) {
      in.constant(windows.size().unit())
          .number(windows.offset().amount())
          .constant(windows.offset().unit());
    }
    Invocation call = plan.disclosure().invocation();
    if (call != null) {
      in.bytes(call.function()).bytes(Parameters.hash(call.parameters()));
    }
    return in.sha256("zeph/v1/plan");
  }

  private static void write(Disclosure disclosure, DigestInput in) {
    in.text(disclosure.schema())
        .number(disclosure.tickMillis())
        .number(disclosure.maxEventsPerTick())
        .constant(disclosure.scope())
        .list(disclosure.openings(), opening -> write(opening, in))
        .list(disclosure.pseudonyms(), in::text)
        .list(disclosure.rawAttributes(), in::text)
        .number(disclosure.windows().size().amount())
        .text(disclosure.windows().zone())
        .number(disclosure.epsilonMicros());
  }

  private static void write(Opening opening, DigestInput in) {
    in.bytes(opening.column())
        .list(opening.rows(), row -> in.list(row, element -> in.number(element)));
  }

  private static void write(Condition condition, DigestInput in) {
    if (condition instanceof Condition.Compare compare) {
      in.number(0)
          .text(compare.attribute())
          .constant(compare.operator())
          .text(compare.value())
          .flag(compare.numeric());
    } else if (condition instanceof Condition.IsNull isNull) {
      in.number(1).text(isNull.attribute());
    } else if (condition instanceof Condition.Not not) {
      write(not.operand(), in.number(2));
    } else if (condition instanceof Condition.All all) {
      in.number(3).list(all.operands(), operand -> write(operand, in));
    } else if (condition instanceof Condition.Matches like) {
      in.number(5).text(like.attribute()).text(like.pattern());
    } else {
      in.number(4).list(((Condition.Any) condition).operands(), operand -> write(operand, in));
    }
  }
}
