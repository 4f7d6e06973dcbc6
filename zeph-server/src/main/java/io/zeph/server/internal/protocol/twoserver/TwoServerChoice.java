package io.zeph.server.internal.protocol.twoserver;

import io.zeph.crypto.internal.identity.Identity;
import io.zeph.server.internal.message.NoiseShares;
import io.zeph.server.internal.message.Period;
import io.zeph.server.internal.planner.Candidate;
import io.zeph.server.internal.planner.Group;
import io.zeph.server.internal.planner.ProtocolChoice;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.report.RoundOutput;
import io.zeph.shared.internal.schema.Budget;
import io.zeph.shared.internal.schema.Protocol;
import java.time.Instant;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;

/**
 * A group's one light server, and the budgets that all its streams have. That server refuses a
 * window for all or for none, so one small budget would stop everybody else.
 */
record TwoServerChoice(TwoServerPlanner planner, Identity lightServer, Map<String, Budget> budgets)
    implements ProtocolChoice {
  @Override
  public Protocol protocol() {
    return Protocol.TWO_SERVER;
  }

  /** Only a device that sends reports can take part, however little its policy asks. */
  @Override
  public Optional<Refusal> refusalOf(Candidate candidate) {
    if (!(candidate.contribution() instanceof DeviceReports reports)) {
      return Optional.of(Refusal.WRONG_PROTOCOL);
    }
    if (!reports.lightServer().equals(lightServer)) {
      return Optional.of(Refusal.NO_TRUSTED_TRUSTEE);
    }
    if (!budgets.entrySet().containsAll(candidate.demands().budgets().entrySet())) {
      return Optional.of(Refusal.OTHER_BUDGET);
    }
    return planner.checkParties(candidate.stream().policy(), candidate.demands());
  }

  @Override
  public List<Identity> thirdParties(List<Candidate> roster) {
    return List.of(lightServer);
  }

  @Override
  public boolean canRun(List<Candidate> roster) {
    return !roster.isEmpty();
  }

  /** The coordinator finds each total by a search, which takes longer the wider its range is. */
  @Override
  public Optional<Refusal> checkSize(int streams) {
    return new RoundOutput(planner.query().outputMap())
        .undecodable(streams)
        .map(row -> Refusal.TOO_LARGE_TO_DECODE);
  }

  @Override
  public NoiseShares noise(Group group) {
    return TwoServerRound.noise(group.trustees().size());
  }

  @Override
  public boolean chargesWithheldWindows() {
    return false;
  }

  @Override
  public boolean refusesWholeWindows() {
    return true;
  }

  @Override
  public String trust(Group group) {
    return "that this server and the light server %s stay apart, since the two together could read everything"
        .formatted(lightServer.name());
  }

  @Override
  public void explain(Group group, Period period, BiConsumer<String, String> lines) {
    lines.accept(
        "fixed window",
        "each device fixed the window of %s when it encrypted, so no query can have another"
            .formatted(planner.query().disclosure().windows().size()));
    // A roster has one device for each stream, and all past windows share a roster.
    LongSummaryStatistics replacements =
        group.roster().stream()
            .mapToLong(each -> ((DeviceReports) each.contribution()).tookOverAt(each.stream()))
            .filter(from -> from > period.fromMillis())
            .summaryStatistics();
    if (replacements.getCount() > 0) {
      lines.accept(
          "replaced devices",
          "%d of the streams got new devices, the first at %s, and count only from then on. Their earlier windows need a query that ends there"
              .formatted(replacements.getCount(), Instant.ofEpochMilli(replacements.getMin())));
    }
  }
}
