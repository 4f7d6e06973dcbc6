package io.zeph.server.internal.protocol.proved;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.server.internal.message.Withheld;
import io.zeph.server.internal.shard.ShardContext;
import io.zeph.server.internal.storage.SensorLog;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.message.SealedBatch;
import io.zeph.shared.internal.message.SensorHeader;
import io.zeph.shared.internal.message.SignedHeader;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.proved.FunctionPeriod;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A stream's stored batches in one window.
 *
 * @param cause why they can never give a result, or null if they can
 * @param sensor its certificate
 */
record PeriodBatches(@Nullable Withheld cause, Bytes sensor, int epoch, List<SealedBatch> batches) {
  /** Leaves a request room for all else. */
  private static final int MAX_BYTES = Topics.MAX_MESSAGE_BYTES - 10_000;

  /** Empty while a batch is still to come: one of the window, or the one before its first. */
  static Optional<PeriodBatches> read(FunctionPeriod period, ShardContext context) {
    SensorLog log = context.sensors();
    String stream = period.stream();
    List<Long> starts = period.batchStarts();
    if (starts.isEmpty()) {
      return unprovable(Withheld.RECORDS_MISSING);
    }
    // Batches come in order, so this spares reading them all after each.
    if (log.find(stream, starts.get(starts.size() - 1)).isEmpty()) {
      return Optional.empty();
    }
    List<SensorLog.StoredBatch> stored = new ArrayList<>();
    for (long start : starts) {
      SensorLog.StoredBatch next = log.find(stream, start).orElse(null);
      if (next == null) {
        return Optional.empty();
      }
      stored.add(next);
    }
    List<SealedBatch> batches = stored.stream().map(SensorLog.StoredBatch::batch).toList();
    List<SignedHeader> signed = batches.stream().map(SealedBatch::signed).toList();
    List<SensorHeader> headers = signed.stream().map(each -> each.header().orElseThrow()).toList();
    Identity sensor = log.pinned(stream).map(Trust::parseUnverified).orElse(null);
    if (sensor == null
        || context.service().trust().isRevoked(sensor)
        || !headers.stream().allMatch(header -> header.sensor().equals(sensor.keys().id()))) {
      return unprovable(Withheld.CERTIFICATES_INVALID);
    }
    SensorHeader first = headers.get(0);
    if (first.counter() > 0 && log.counter(stream, first.counter() - 1).isEmpty()) {
      return Optional.empty();
    }
    if (stored.stream().anyMatch(SensorLog.StoredBatch::overlapped)
        || !isOnlyHistory(headers, log)) {
      return unprovable(Withheld.SENSOR_FORKED);
    }
    int epoch = stored.get(0).epoch();
    if (stored.stream().anyMatch(each -> each.epoch() != epoch)
        || batches.stream().mapToLong(SealedBatch::size).sum() > MAX_BYTES
        || context
            .history()
            .isDeletedIn(stream, new TickRange(starts.get(0), starts.get(0) + period.ticks()))) {
      return unprovable(Withheld.RECORDS_MISSING);
    }
    Withheld cause = period.flawOf(signed).map(PeriodBatches::causeOf).orElse(null);
    return Optional.of(new PeriodBatches(cause, sensor.certificate(), epoch, batches));
  }

  /** Whether no counter has a second header, and the first header follows the one before it. */
  private static boolean isOnlyHistory(List<SensorHeader> headers, SensorLog log) {
    SensorHeader first = headers.get(0);
    return headers.stream()
            .allMatch(
                header ->
                    log.counter(header.stream(), header.counter())
                        .filter(each -> !each.forked())
                        .isPresent())
        && (first.counter() == 0
            || log.counter(first.stream(), first.counter() - 1)
                .filter(
                    before ->
                        !before.forked()
                            && before.hash().equals(first.previous())
                            && before.untilTick() <= first.fromTick())
                .isPresent());
  }

  private static Withheld causeOf(FunctionPeriod.Flaw flaw) {
    return switch (flaw) {
      case NOT_COVERED -> Withheld.RECORDS_MISSING;
      case BROKEN_CHAIN -> Withheld.SENSOR_FORKED;
      case READINGS_MISSING -> Withheld.READINGS_MISSING;
    };
  }

  private static Optional<PeriodBatches> unprovable(Withheld cause) {
    return Optional.of(new PeriodBatches(cause, Bytes.EMPTY, 0, List.of()));
  }
}
