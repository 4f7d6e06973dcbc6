package io.zeph.server.internal.protocol.twoserver;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.report.ProofStatement;
import io.zeph.crypto.internal.report.Reports;
import io.zeph.server.internal.message.ReportingDevice;
import io.zeph.shared.internal.message.Report;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.report.RoundOutput;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Reports of one round and one layout, which are opened, verified and added up together. */
public final class ReportBatch {
  /** The members of the reports, and each row's total over the valid ones. */
  public record Outcome(List<Integer> valid, List<Integer> invalid, List<Bytes> totals) {}

  private final PrivateKeys service;
  private final String deployment;
  private final Window round;
  private final ProofStatement statement;
  private final List<Integer> members = new ArrayList<>();
  private final List<Reports.Submission> submissions = new ArrayList<>();

  public ReportBatch(
      PrivateKeys service, String deployment, Window round, ProofStatement statement) {
    this.service = service;
    this.deployment = deployment;
    this.round = round;
    this.statement = statement;
  }

  public void add(int member, String stream, ReportingDevice reporter, Bytes sealed) {
    Bytes context = Report.context(deployment, stream, reporter.epoch(), round);
    Bytes report = service.open(Report.LABEL, context, sealed).map(Bytes::wrap).orElse(Bytes.EMPTY);
    members.add(member);
    submissions.add(new Reports.Submission(context, reporter.commitment(), report));
  }

  boolean reports(List<Bytes> labels) {
    return Set.copyOf(statement.labels()).containsAll(labels);
  }

  /** Each row lists labels of the statement. */
  public Outcome verify(List<List<Bytes>> rows) {
    Reports.Verdict verdict =
        Reports.verify(statement, RoundOutput.nameOf(deployment, round), submissions);
    List<Integer> valid = new ArrayList<>();
    List<Integer> invalid = new ArrayList<>();
    for (int i = 0; i < members.size(); i++) {
      (verdict.valid().get(i) ? valid : invalid).add(members.get(i));
    }
    Map<Bytes, Bytes> sums = new HashMap<>();
    statement.labels().forEach(label -> sums.put(label, verdict.sums().get(sums.size())));
    return new Outcome(
        valid,
        invalid,
        rows.stream()
            .map(
                row ->
                    Reports.addPoints(
                        row.stream()
                            .map(label -> Objects.requireNonNull(sums.get(label)))
                            .toList()))
            .toList());
  }
}
