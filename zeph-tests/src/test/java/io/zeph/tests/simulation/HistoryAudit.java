package io.zeph.tests.simulation;

import io.zeph.controller.GrantRequest;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.reader.Grant;
import io.zeph.reader.Missing;
import io.zeph.reader.Totals;
import io.zeph.shared.internal.plan.Window;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Holds what grantees can read against the oracle, and against what the owners ordered. */
final class HistoryAudit {
  record Share(Oracle.Source stream, PrivateKeys reader, GrantRequest request) {}

  private final Stage stage;
  private final Map<Share, Long> stoppedAt = new HashMap<>();
  private final Set<Share> ended = new HashSet<>();
  private final Map<Oracle.Source, List<Window>> deleted = new HashMap<>();
  private final Set<Oracle.Source> ageing = new HashSet<>();

  HistoryAudit(Stage stage) {
    this.stage = stage;
  }

  void onStop(Share share, long clock) {
    stoppedAt.putIfAbsent(share, clock);
  }

  void onEnd(Share share, long clock) {
    onStop(share, clock);
    ended.add(share);
  }

  void onDelete(Oracle.Source stream, Window range) {
    deleted.computeIfAbsent(stream, unused -> new ArrayList<>()).add(range);
  }

  void onRetention(Oracle.Source stream) {
    ageing.add(stream);
  }

  /** A run is {@code settled} once the transformer has read every order. */
  void checkGrant(Share share, Grant held, long controllerClock, boolean settled) {
    GrantRequest given = share.request();
    long until =
        Math.min(given.until().toEpochMilli(), stoppedAt.getOrDefault(share, controllerClock));
    Invariant.ONLY_THE_GRANT_OPENS.require(
        held.stream().equals(share.stream().name())
            && given.attributes().containsAll(held.attributes())
            && held.resolution().equals(given.resolution())
            && held.from().equals(given.from())
            && (held.until().equals(held.from()) || held.until().toEpochMilli() <= until),
        () ->
            "a reader holds %s, which should end by %s"
                .formatted(held, Instant.ofEpochMilli(until)));
    Invariant.ONLY_THE_GRANT_OPENS.require(
        !settled || !(ended.contains(share) || stage.oracle().wasErased(share.stream())),
        () -> "a reader still holds " + held);
    Invariant.REVOCATION_LASTS.require(
        !settled
            || !stage.oracle().isRevoked(share.stream().owner())
            || stage.scheduler().has(Fault.INPUT_EXPIRED),
        () -> "a revoked owner's grant still counts: " + held);
  }

  void checkTotals(Share share, Totals totals, boolean liedTo, boolean settled) {
    Oracle.Source stream = share.stream();
    List<Window> gone = deleted.getOrDefault(stream, List.of());
    for (Missing missing : totals.missing()) {
      stage.scheduler().count("history missing: " + missing.reason());
      Invariant.HISTORY_EQUALS_ORACLE.require(
          switch (missing.reason()) {
            case VERIFICATION_FAILED -> liedTo;
            case DELETED -> !gone.isEmpty() || ageing.contains(stream);
            default -> true;
          },
          () -> "%s has %s for no cause".formatted(stream.name(), missing));
    }
    List<List<List<Oracle.Reading>>> ticks = new ArrayList<>();
    for (Instant at = totals.from(); at.isBefore(totals.until()); at = at.plusMillis(Cast.TICK)) {
      Instant time = at;
      Window tick = new Window(at.toEpochMilli(), at.toEpochMilli() + Cast.TICK);
      if (totals.missing().stream()
          .noneMatch(each -> !time.isBefore(each.from()) && time.isBefore(each.until()))) {
        Invariant.ONLY_THE_GRANT_OPENS.require(
            !settled || gone.stream().noneMatch(tick::overlaps),
            () -> "the deleted %s of %s opens".formatted(tick, stream.name()));
        ticks.add(stage.oracle().allVersions(stream, tick.start(), tick.end()));
      }
    }
    Totals known = totals.partial();
    Invariant.HISTORY_EQUALS_ORACLE.require(
        Oracle.anyChoice(ticks, readings -> equal(known, share, readings)),
        () -> "%s from %s has %s".formatted(stream.name(), totals.from(), known.series()));
    if (totals.isVerified() && known.count(share.request().attributes().get(0)) > 0) {
      stage.scheduler().count(ticks.size() == 1 ? "history of a tick" : "history of a window");
    }
  }

  private static boolean equal(Totals totals, Share share, List<Oracle.Reading> readings) {
    List<String> attributes = share.request().attributes();
    int levels = share.stream().hasLevel() ? readings.size() : 0;
    Long[] slots = new Long[Cast.SLOTS];
    Arrays.fill(slots, 0L);
    readings.forEach(reading -> slots[reading.slot()]++);
    long total = readings.stream().mapToLong(Oracle.Reading::level).sum();
    return attributes.stream()
            .allMatch(
                name -> totals.count(name) == (name.equals("level") ? levels : readings.size()))
        && (!attributes.contains("level") || totals.sum("level").longValue() == total)
        && (!attributes.contains("slot") || totals.histogram("slot").equals(List.of(slots)));
  }
}
