package io.zeph.benchmarks.two_server;

import io.zeph.benchmarks.trustees.Report;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.report.DeviceKey;
import io.zeph.crypto.internal.report.LightKeys;
import io.zeph.crypto.internal.report.Reports;
import io.zeph.server.internal.message.ReportingDevice;
import io.zeph.server.internal.protocol.twoserver.ReportBatch;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.report.RoundOutput;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** A sample of devices' reports for one round, and the heavy server's work on them. */
final class HeavySide {
  /** A shard takes at least as many of these reports in a step, if they are waiting. */
  private static final int BATCH = 128;

  private static final Window ROUND = Survey.round(0);

  private final Survey survey;
  private final Survey.Form form;
  private final List<ReportingDevice> reporters = new ArrayList<>();
  private final List<Bytes> reports = new ArrayList<>();
  private final List<Double> provingSeconds = new ArrayList<>();
  private final List<Bytes> pads;

  HeavySide(Survey survey, Survey.Form form, int devices) {
    this.survey = survey;
    this.form = form;
    LightKeys light = LightKeys.of(Secret.random(32, survey.random));
    ByteBuffer ids = ByteBuffer.allocate(devices * LightKeys.ID_LENGTH);
    for (int device = 0; device < devices; device++) {
      DeviceKey key = DeviceKey.of(Secret.random(32, survey.random));
      byte[] id = ByteBuffer.allocate(LightKeys.ID_LENGTH).putInt(device).array();
      ids.put(id);
      reporters.add(new ReportingDevice(0, key.commitment(), light.offset(Bytes.wrap(id), key)));
      long started = System.nanoTime();
      reports.add(survey.sealedReport(form, key, device, ROUND));
      provingSeconds.add(Report.secondsSince(started));
    }
    try (LightKeys.Roster roster = light.roster(ids.array())) {
      pads =
          roster.answer(
              RoundOutput.nameOf(Survey.DEPLOYMENT, ROUND),
              survey.rows,
              new BitSet(),
              new long[Survey.VALUES]);
    }
  }

  /** Opens, verifies and adds all reports, checks the totals, and returns the seconds for each. */
  double pass() {
    long started = System.nanoTime();
    List<Bytes> totals = List.of();
    for (int first = 0; first < reports.size(); first += BATCH) {
      ReportBatch batch =
          new ReportBatch(survey.service, Survey.DEPLOYMENT, ROUND, form.statement());
      for (int seat = first; seat < Math.min(reports.size(), first + BATCH); seat++) {
        batch.add(seat, Survey.stream(seat), reporters.get(seat), reports.get(seat));
      }
      totals = RoundOutput.plus(totals, batch.verify(survey.rows).totals());
    }
    Bytes offsets = Reports.addScalars(reporters.stream().map(ReportingDevice::offset).toList());
    double seconds = Report.secondsSince(started);
    survey.check(ROUND, totals, offsets, pads, IntStream.range(0, reports.size()).toArray());
    return seconds / reports.size();
  }

  void describe(String title, double secondsPerReport) {
    Report.note(
        "%s: %d slots, %,d bytes sealed, %.2f ms for a device, %.0f us for the heavy server",
        title,
        form.statement().labels().size(),
        reports.get(0).length(),
        1e3 * Report.median(provingSeconds),
        1e6 * secondsPerReport);
  }
}
