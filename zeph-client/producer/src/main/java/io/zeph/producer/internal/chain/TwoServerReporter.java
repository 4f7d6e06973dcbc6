package io.zeph.producer.internal.chain;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Kdf;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.engine.Gcm;
import io.zeph.crypto.internal.report.DeviceKey;
import io.zeph.crypto.internal.stream.StreamAuth;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.message.Report;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.report.ReportLayout;
import io.zeph.shared.internal.report.RoundOutput;
import io.zeph.shared.internal.schema.Schema;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A two-server device's rounds. It adds up the records of each, and reports it once it is over. */
final class TwoServerReporter implements DeviceProtocol {
  private static final Logger LOG = LoggerFactory.getLogger(TwoServerReporter.class);
  private static final int AES_KEY_LENGTH = 16;

  /**
   * A device restored from a disk image can see time jump twice: to the image's clock, and to the
   * true time.
   */
  private static final int SUSPECT_LEAPS_AFTER_RESTART = 2;

  private final Credentials credentials;
  private final Credentials.Reporting reporting;
  private final ReportLayout layout;
  private final DeviceKey key;
  private final MacKey ingestKey;
  private final Secret stateKey;
  private final SecureRandom random;
  private final long[] totals;
  private ReportState state = ReportState.NONE;
  private @Nullable Window savedRound;
  private long savedEvents;
  private boolean timesAreRight;
  private int suspectLeaps;
  private long silentUntilMillis;

  TwoServerReporter(
      Schema schema,
      Credentials credentials,
      Credentials.Reporting reporting,
      SecureRandom random) {
    StreamAuth auth =
        StreamAuth.create(credentials.master(), credentials.stream(), credentials.epoch());
    this.credentials = credentials;
    this.reporting = reporting;
    this.layout = ReportLayout.of(reporting.terms(), schema, credentials.provesCounts());
    this.key = DeviceKey.of(auth.reportSecret());
    this.ingestKey = MacKey.of(auth.ingestKey());
    this.stateKey =
        Kdf.derive(auth.derive("zeph/v1/open-round"), "zeph/v1/open-round", AES_KEY_LENGTH);
    this.random = random;
    this.totals = new long[layout.slots()];
  }

  @Override
  public ReportState state() {
    return state;
  }

  @Override
  public void resume(ReportState saved, ClockLimits limits) {
    ReportState.OpenRound open = saved.open();
    state = saved;
    savedRound = open == null ? null : open.round();
    savedEvents = open == null ? 0 : open.events();
    timesAreRight = limits.trustsTimes();
    suspectLeaps = !timesAreRight ? SUSPECT_LEAPS_AFTER_RESTART : open == null ? 0 : 1;
    if (open != null) {
      byte[] plain =
          Gcm.open(stateKey.expose(), open.nonce(), open.sealedTotals().toArray())
              .filter(bytes -> bytes.length == totals.length * Long.BYTES)
              .orElseThrow(
                  () ->
                      new InvalidInputException(
                          "the saved round of stream " + credentials.stream() + " is damaged"));
      ByteBuffer.wrap(plain).asLongBuffer().get(totals);
    }
  }

  /** After {@link #resume}, counts a restored tick's readings as saved. A record will add them. */
  @Override
  public void restore(long tick, int events) {
    savedEvents = events + (isSaved(roundOf(tick)) ? savedEvents : 0);
    savedRound = roundOf(tick);
    suspectLeaps = Math.max(1, suspectLeaps);
  }

  /**
   * Guards against reporting a round twice, which would reveal the difference of the two reports.
   * If time jumps over a whole round soon after {@link #resume}, the state may come from a backup,
   * and the rounds in between may have been reported already. So they are skipped, except one that
   * was saved with all the readings that it can hold: its report would be the same.
   */
  @Override
  public void beforeMove(long openTick, long timeMillis) {
    silentUntilMillis = 0;
    if (suspectLeaps == 0) {
      return;
    }
    ReportState.OpenRound open = state.open();
    Window last = open == null ? roundOf(openTick) : open.round();
    if (timeMillis < last.end() + last.length()) {
      return;
    }
    suspectLeaps--;
    // This is not stored, or a clock that leapt ahead by mistake would silence the device.
    silentUntilMillis = timeMillis - timeMillis % last.length();
    if (open != null && !isSavedFull(last)) {
      LOG.warn(
          "Stream {} sends no report for the round from {}, since it stood still for all of the"
              + " next",
          credentials.stream(),
          Instant.ofEpochMilli(open.round().start()));
      state = state.afterReporting(open.round());
      erase();
    }
  }

  @Override
  public void add(long tick, long[] vector, int events) {
    Window round = roundOf(tick);
    ReportState.OpenRound open = state.open();
    long sum = events + (open == null ? 0 : open.events());
    // A clock that was put back can bring a round again, or more readings than one can prove.
    if (round.start() < reporting.fromMillis()
        || (round.start() < silentUntilMillis && !isSavedFull(round))
        || round.end() > reporting.untilMillis()
        || state.hasReported(round)
        || sum > layout.mostEvents()) {
      return;
    }
    layout.add(vector, totals);
    ByteBuffer plain = ByteBuffer.allocate(totals.length * Long.BYTES);
    plain.asLongBuffer().put(totals);
    Nonce nonce = Nonce.random(random);
    state =
        state.with(
            new ReportState.OpenRound(
                round, sum, nonce, Bytes.wrap(Gcm.seal(stateKey.expose(), nonce, plain.array()))));
  }

  /**
   * Reports the open round if a tick is past it. One that is ahead came from a wrong clock, and is
   * dropped.
   */
  @Override
  public void moveTo(long tick, Consumer<byte[]> sink) {
    ReportState.OpenRound open = state.open();
    if (open == null || open.round().equals(roundOf(tick))) {
      return;
    }
    byte[] report = open.round().start() < roundOf(tick).start() ? write(open.round()) : null;
    state = report == null ? state.with(null) : state.afterReporting(open.round());
    erase();
    if (report != null) {
      if (timesAreRight || !isSaved(open.round())) {
        suspectLeaps = 0;
      }
      sink.accept(report);
    }
  }

  @Override
  public void erase() {
    Arrays.fill(totals, 0);
  }

  private boolean isSaved(Window round) {
    return round.equals(savedRound);
  }

  private boolean isSavedFull(Window round) {
    return isSaved(round) && savedEvents >= layout.mostEvents();
  }

  private Window roundOf(long tick) {
    long length = reporting.terms().roundMillis();
    long start = tick * reporting.terms().tickMillis() / length * length;
    return new Window(start, start + length);
  }

  private byte[] write(Window round) {
    String deployment = credentials.deployment();
    Bytes context = Report.context(deployment, credentials.stream(), credentials.epoch(), round);
    Bytes proved =
        key.report(
            layout.statement(),
            RoundOutput.nameOf(deployment, round),
            context,
            layout.values(totals));
    Bytes sealed = reporting.service().seal(Report.LABEL, context, proved.toArray(), random);
    return Report.FORMAT.encodeTagged(
        new Report(credentials.stream(), credentials.epoch(), round, sealed), ingestKey::hmac);
  }
}
