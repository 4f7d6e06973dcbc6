package io.zeph.shared.internal.report;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.policy.Choice;
import io.zeph.shared.internal.wire.DigestInput;
import io.zeph.shared.internal.wire.FormatId;

/**
 * The hash of a device's {@link ReportTerms}. Its keys derive from it, so it must not change
 * between releases: a new field is written last, and only when it is not at its default.
 */
final class TermsDigest {
  private TermsDigest() {}

  static Bytes of(ReportTerms terms) {
    DigestInput in = new DigestInput(FormatId.REPORT_TERMS);
    in.text(terms.service())
        .text(terms.schema())
        .number(terms.tickMillis())
        .number(terms.maxEventsPerTick())
        .list(terms.columns(), in::bytes)
        .list(terms.choices(), choice -> write(choice, in));
    if (terms.hasCalendarPeriod()) {
      in.list(terms.budgetPeriods(), period -> in.constant(period.unit()));
    }
    return in.sha256("zeph/v1/report-terms");
  }

  private static void write(Choice choice, DigestInput in) {
    in.text(choice.attribute())
        .text(choice.option())
        .constant(choice.kind())
        .number(choice.clients())
        .number(choice.window().amount())
        .number(choice.collusionPpm())
        .number(choice.colluders())
        .constant(choice.protocol())
        .optional(
            choice.budget(),
            budget -> in.number(budget.epsilonMicros()).number(budget.period().amount()))
        .optional(choice.limits().onlyWhere(), in::text)
        .list(choice.limits().edges(), edge -> in.number(edge))
        .number(choice.limits().shift())
        .number(choice.limits().perturb());
  }
}
