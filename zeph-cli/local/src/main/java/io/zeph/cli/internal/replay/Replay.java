package io.zeph.cli.internal.replay;

import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.cli.internal.deployment.LocalDeployment;
import io.zeph.cli.internal.deployment.TopicReader;
import io.zeph.cli.internal.function.ReceiptTopic;
import io.zeph.cli.internal.input.InputReport;
import io.zeph.cli.internal.input.SortedReadings;
import io.zeph.cli.internal.output.OutputFormat;
import io.zeph.cli.internal.terminal.Progress;
import io.zeph.controller.Enrolment;
import io.zeph.producer.internal.chain.SensorKeys;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.shared.internal.proved.FunctionShape;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Sends checked readings through a deployment, and prints the queries' rows. */
final class Replay {
  private final ReplayJob job;
  private final String file;
  private final SortedReadings readings;
  private final ReplayPlan plan;
  private final Progress progress;
  private long readingsSent;

  /**
   * How a replay ended.
   *
   * @param rows how many it printed
   * @param summaries for each query, what became of the input's rows, or which query fed it
   */
  record Outcome(long rows, List<String> summaries) {}

  /** Makes the last checks, which need the readings but no deployment. */
  Replay(ReplayJob job, String file, SortedReadings readings, Progress progress) {
    this.job = job;
    this.file = file;
    this.readings = readings;
    this.progress = progress;
    plan = new ReplayPlan(job, file, readings);
  }

  /** What the user should know before the rows come. */
  List<String> warnings() {
    List<String> warnings = new ArrayList<>();
    for (ReplayPlan.Launch launch : plan.launches()) {
      WindowWarnings.of(launch.query().bound(), readings, launch.period())
          .forEach(warning -> warnings.add(launch.query().about(warning)));
    }
    if (readings.clamped() > 0) {
      warnings.add(
          "clamped "
              + InputReport.counted(readings.clamped(), "value")
              + " to the schema's bounds");
    }
    for (ReplayQuery query : job.queries()) {
      if (query.bound() instanceof BoundQuery own
          && readings.owners().stream()
              .noneMatch(owner -> own.filter().matches(owner.id(), owner.metadata()))) {
        warnings.add(query.about("no owner matches the query's WHERE clause"));
      }
    }
    return warnings;
  }

  Outcome run(LocalDeployment deployment, OutputFormat format, PrintWriter out, InputReport input) {
    deployment.advanceClockTo(plan.closedAt());
    deployment.registerSchema(job.schemaFile(), job.schema().yaml());
    for (FunctionShape called : job.functions()) {
      progress.step("Setting up " + called.function().name());
      deployment.folder().setUp(called.program());
    }
    send(deployment, enrol(deployment));
    progress.step("Releasing rows");
    List<TopicReader> readers = new ArrayList<>();
    try {

      for (ReplayPlan.Launch launch : plan.launches()) {
        ReplayQuery query = launch.query();
        readers.add(
            TopicReader.fromNow(
                deployment.kafka(),
                ServerOutbox.resultTopic(deployment.topics(), query.name(), query.bound())));
      }
      Map<String, LaunchedQuery> launched = new HashMap<>();
      Runnable launchAll =
          () -> {
            for (int i = 0; i < readers.size(); i++) {
              ReplayPlan.Launch launch = plan.launches().get(i);
              launched.put(
                  launch.query().name(), new LaunchedQuery(deployment, launch, readers.get(i)));
            }
          };
      if (plan.needsRunningSources()) {
        deployment.withoutControllers(launchAll);
      } else {
        launchAll.run();
      }
      return print(query -> Objects.requireNonNull(launched.get(query.name())), format, out, input);
    } finally {
      readers.forEach(TopicReader::close);
    }
  }

  /** Saves the receipts with all that it takes to verify them, and returns their number. */
  int saveReceipts(LocalDeployment deployment, Path folder) {
    progress.step("Saving receipts");
    SmallFiles.create(
        folder.resolve("issuer.crt"),
        deployment.folder().issuerCertificate(),
        SmallFiles.Readers.EVERYONE);
    for (FunctionShape called : job.functions()) {
      deployment
          .folder()
          .setUp(called.program())
          .ifPresent(setup -> SmallFiles.copy(setup, folder, SmallFiles.Readers.EVERYONE));
    }
    return new ReceiptTopic(deployment.kafka(), deployment.topics())
        .save(stream -> true, folder)
        .receipts();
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
    Function<String, @Nullable SensorKeys> sensors =
        job.functions().isEmpty() ? stream -> null : deployment.folder().sensors();
    try (Devices devices =
        new Devices(deployment, credentials, plan::borderAfter, plan.span(), sensors)) {
      readings.forEach(
          (owner, time, reading) -> {
            devices.add(owner, time, reading);
            progress.update(++readingsSent, readings.count());
          });
      devices.finish(progress);
    }
  }

  private Outcome print(
      Function<ReplayQuery, LaunchedQuery> launchOf,
      OutputFormat format,
      PrintWriter out,
      InputReport input) {
    Map<String, List<String>> fields = new LinkedHashMap<>();
    job.queries().forEach(query -> fields.put(query.name(), launchOf.apply(query).fields()));
    ReplayOutput output = new ReplayOutput(format, out, fields);
    List<String> summaries = new ArrayList<>();
    for (ReplayQuery query : job.queries()) {
      LaunchedQuery launched = launchOf.apply(query);
      DueRows due = launched.due();
      if (due == null) {
        launched.print(output, row -> {}, progress);
        summaries.add(query.about("derived from " + launched.source().orElseThrow() + "."));
      } else {
        try (RowAccount account = new RowAccount(query.bound().base(), readings, due)) {
          launched.print(output, account::add, progress);
          summaries.add(query.about(account.summary(file, input)));
        }
      }
    }
    return new Outcome(output.printed(), summaries);
  }
}
