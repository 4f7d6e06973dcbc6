package io.zeph.tests.simulation;

import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.Refusal;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Holds what each withheld row says against what happened. */
final class ReasonAudit {
  private final Stage stage;
  private final Queries queries;
  private final Excuses excuses;

  ReasonAudit(Stage stage, Queries queries, Excuses excuses) {
    this.stage = stage;
    this.queries = queries;
    this.excuses = excuses;
  }

  void check(WindowRecord window) {
    for (int i = 0; i < window.rows.size(); i++) {
      WindowRecord.Row row = window.rows.get(i);
      if (!row.isReleased()) {
        Invariant.WITHHELD_ROW_IS_TRUE.require(
            isTrue(row, window), () -> "%s blames %s".formatted(window, row.reason()));
        checkPromise(row, window.rows.subList(i + 1, window.rows.size()), window);
      }
    }
  }

  private void checkPromise(
      WindowRecord.Row row, List<WindowRecord.Row> later, WindowRecord window) {
    long lateMillis = stage.scheduler().lateMillis;
    if (row.json().has("retry_until")) {
      long until = Instant.parse(row.json().get("retry_until").asText()).toEpochMilli();
      long latest = Math.max(window.window.end(), row.at() + excuses.clockDoubt()) + lateMillis;
      Invariant.WITHHELD_ROW_IS_TRUE.require(
          lateMillis > 0 && until >= window.window.end() + lateMillis && until <= latest,
          () -> window + " has a wrong end in " + row);
    } else if (!later.isEmpty()) {
      Invariant.WITHHELD_ROW_IS_TRUE.require(
          queries.retriesOf(window.query, window.window).stream()
              .anyMatch(retry -> retry.at() < later.get(0).at()),
          () -> "%s goes on unasked after %s".formatted(window, row));
    }
  }

  private boolean isTrue(WindowRecord.Row row, WindowRecord window) {
    return switch (row.reason()) {
      case "population_below_minimum" -> !hasEnoughReadings(row, window);
      case "no_readings" -> window.query.shape().isOfOneStream() && !hasEnoughReadings(row, window);
      case "records_missing" ->
          everyone(window)
              .anyMatch(
                  stream ->
                      excuses.completeAt(stream, window) > window.closesAt() - excuses.clockDoubt()
                          || excuses.lasting(stream, window, 0).isPresent());
      case "controllers_missing" ->
          window.requests.stream().anyMatch(request -> wasSlow(request, window))
              || window.plans.keySet().stream()
                  .anyMatch(
                      plan ->
                          stage.wire().spoiled.contains(new Wire.Slot(plan, window.window.start())))
              || (stage.scheduler().withLightServer && anyHas(window, "the owner's change"))
              || lackedConsent(window, row.at());
      case "token_missing" -> hasSlowSet(window, false);
      case "trustee_missing" -> hasSlowSet(window, true);
      case "trustee_refused" ->
          stage
              .arrivals()
              .repliesTo(window)
              .anyMatch(each -> each.member() == Reply.WHOLE_SET && each.refusal() != null);
      case "budget_exhausted" ->
          wasRefused(window, Refusal.BUDGET_EXHAUSTED) || anyHas(window, "the budget");
      case "interval_spent" ->
          wasRefused(window, Refusal.INTERVAL_SPENT)
              || wasRefused(window, Refusal.ALREADY_ANSWERED);
      case "before_restore" ->
          wasRefused(window, Refusal.BEFORE_RESTORE) || wasRefused(window, Refusal.SUSPENDED);
      case "certificates_invalid" ->
          stage.cast().owners.stream().anyMatch(stage.oracle()::isRevoked)
              || wasRefused(window, Refusal.CERTIFICATE_INVALID);
      case "query_terminated" -> queries.wasTerminated(window.query);
      case "undecodable" ->
          everyone(window).anyMatch(stream -> excuses.lasting(stream, window, 0).isPresent());
      default -> false;
    };
  }

  /** Whether enough willing owners have readings, whenever those arrived. */
  private boolean hasEnoughReadings(WindowRecord.Row row, WindowRecord window) {
    return window.firstPlans().stream()
            .allMatch(plan -> stage.wire().honestPlans.get(plan) < row.at())
        && Excuses.meetFloor(
            excuses.rosterOf(window).stream()
                .filter(entry -> excuses.completeAt(entry.stream(), window) != Party.NEVER)
                .filter(entry -> excuses.lasting(entry.stream(), window, row.at()).isEmpty())
                .toList(),
            window);
  }

  private boolean wasSlow(WindowRecord.Asked request, WindowRecord window) {
    long limit = request.at() + Cast.READY_TIMEOUT.toMillis() - excuses.clockDoubt();
    return stage.arrivals().repliesTo(request.slot()).stream()
            .noneMatch(
                each ->
                    each.reply().member() == request.member()
                        && each.reply().isYes()
                        && each.at() < limit)
        || excuses.lasting(request.stream(), window, 0).isPresent();
  }

  private boolean lackedConsent(WindowRecord window, long time) {
    long closed = window.closesAt() - excuses.clockDoubt();
    return everyone(window)
        .anyMatch(stream -> stage.arrivals().lapses.any(stream, time, end -> end > closed));
  }

  private boolean hasSlowSet(WindowRecord window, boolean ofTrustees) {
    return window.sets.stream()
        .filter(set -> set.plan().setup().thirdParties().isPresent() == ofTrustees)
        .anyMatch(
            set ->
                stage.arrivals().answeredAt(set)
                        > set.at() + Cast.READY_TIMEOUT.toMillis() - excuses.clockDoubt()
                    || set.streams().stream()
                        .anyMatch(stream -> excuses.lasting(stream, window, 0).isPresent()));
  }

  private boolean wasRefused(WindowRecord window, Refusal refusal) {
    return stage.arrivals().repliesTo(window).anyMatch(each -> each.refusal() == refusal);
  }

  private boolean anyHas(WindowRecord window, String excuse) {
    return everyone(window)
        .anyMatch(stream -> excuses.lasting(stream, window, 0).equals(Optional.of(excuse)));
  }

  private Stream<String> everyone(WindowRecord window) {
    return window.plans.keySet().stream()
        .flatMap(plan -> stage.wire().rosters.get(plan).entries().stream())
        .map(RosterEntry::stream)
        .distinct();
  }
}
