package io.zeph.cli.internal.replay;

import io.zeph.cli.internal.deployment.LocalDeployment;
import io.zeph.cli.internal.deployment.TopicReader;
import io.zeph.cli.internal.input.InputReport;
import io.zeph.cli.internal.input.SortedReadings;
import io.zeph.cli.internal.output.OutputFormat;
import io.zeph.cli.internal.output.RowPrinter;
import io.zeph.cli.internal.terminal.Progress;
import io.zeph.controller.Enrolment;
import io.zeph.query.internal.result.Fields;
import io.zeph.query.internal.result.Row;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.message.Period;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Window;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.LongStream;

/** Sends checked readings through a deployment, and prints the query's rows. */
final class Replay {
  private final ReplayJob job;
  private final SortedReadings readings;
  private final Window span;
  private final Period period;
  private final DueRows due;
  private final Progress progress;
  private long readingsSent;
  private long rowsReceived;
  private long rowsPrinted;

  /** Makes the last checks, which need the readings but no deployment. */
  Replay(ReplayJob job, String file, SortedReadings readings, Progress progress) {
    this.job = job;
    this.readings = readings;
    this.progress = progress;
    span = job.span(readings);
    period = job.period(file, readings);
    due = new DueRows(job, readings, period);
    job.requireNoOverflow(due.largestGroup());
  }

  /** What the user should know before the rows come. */
  List<String> warnings() {
    List<String> warnings = new ArrayList<>(WindowWarnings.of(job.query(), readings, period));
    if (readings.clamped() > 0) {
      warnings.add(
          "clamped "
              + InputReport.counted(readings.clamped(), "value")
              + " to the schema's bounds");
    }
    if (!due.anyOwnerMatches()) {
      warnings.add("no owner matches the query's WHERE clause");
    }
    return warnings;
  }

  RowAccount newAccount() {
    return new RowAccount(job, readings, due);
  }

  /** Returns the number of rows that it printed. */
  long run(LocalDeployment deployment, OutputFormat format, PrintWriter out, RowAccount account) {
    deployment.advanceClockTo(span.end() + job.query().graceMillis());
    deployment.registerSchema(job.schemaFile(), job.schema().yaml());
    send(deployment, enrol(deployment));
    query(deployment, format, out, account);
    return rowsPrinted;
  }

  private List<String> enrol(LocalDeployment deployment) {

    List<Enrolment> enrolments =
        readings.owners().stream()
            .map(
                owner ->
                    Enrolment.of(owner.id(), owner.id(), job.schema().name())
                        .withMetadata(owner.metadata())
                        .withPolicy(job.policyText()))
            .toList();
    Map<String, String> credentials =
        deployment.enrol(deployment.controller(), enrolments, progress);
    return enrolments.stream()
        .map(each -> Objects.requireNonNull(credentials.get(each.stream())))
        .toList();
  }

  private void send(LocalDeployment deployment, List<String> credentials) {
    progress.step("Encrypting readings");
    try (Devices devices = new Devices(deployment, credentials, job.windows(), span)) {
      readings.forEach(
          (owner, time, reading) -> {
            devices.add(owner, time, reading);
            progress.update(++readingsSent, readings.count());
          });
      devices.finish(progress);
    }
  }

  private void query(
      LocalDeployment deployment, OutputFormat format, PrintWriter out, RowAccount account) {
    progress.step("Releasing rows");
    BoundQuery query = job.query();
    String topic = ServerOutbox.resultTopic(deployment.topics(), job.queryName(), query);
    long total = rowCount();
    try (TopicReader results = TopicReader.fromNow(deployment.kafka(), topic);
        LongStream times = due.times()) {
      deployment
          .analyst()
          .backfill(
              job.queryName(),
              job.queryFile(),
              job.launchedSql(),
              Instant.ofEpochMilli(span.start()),
              Instant.ofEpochMilli(span.end()));
      RowPrinter printer = RowPrinter.create(format, job.fields(), out);
      RowOrder order =
          new RowOrder(
              times.iterator(),
              job.givesSingleReadings() ? Row.TIME : Row.WINDOW_START,
              labelFields(),
              row -> {
                byte[] opened = job.open(row);
                if (job.prints(opened)) {
                  printer.print(opened);
                  rowsPrinted++;
                }
                account.add(opened);
              });
      try (printer) {
        deployment.await(
            "the query's rows",
            total,
            () -> {
              receive(results.poll(job.queryName()), order);
              // A table lines up best when it is flushed seldom.
              if (format != OutputFormat.TABLE) {
                printer.flush();
              }
              progress.update(rowsReceived, total);
              return rowsReceived;
            });
        progress.clear();
      }
      if (!order.isComplete()) {
        throw new ZephException("the results hold rows for other times than the query's");
      }
    }
  }

  private void receive(List<byte[]> rows, RowOrder order) {
    if (!rows.isEmpty()) {
      progress.clear();
    }
    rows.forEach(order::add);
    rowsReceived += rows.size();
  }

  private long rowCount() {
    try (LongStream times = due.times()) {
      return times.count();
    }
  }

  /** A withheld row has the fields that name its group, and the fixed ones. */
  private List<String> labelFields() {
    Disclosure disclosure = job.query().disclosure();
    Set<String> fixed = Fields.fixed(disclosure.scope(), disclosure.noisy());
    return job.query().projection().withheld(Map.of(), span, "").values().keySet().stream()
        .filter(field -> !fixed.contains(field))
        .toList();
  }
}
