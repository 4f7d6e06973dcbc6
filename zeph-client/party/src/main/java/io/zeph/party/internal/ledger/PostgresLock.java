package io.zeph.party.internal.ledger;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.shared.UnavailableException;
import io.zeph.shared.ZephException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Elects the one process that may write a ledger: the one whose session holds an advisory lock. The
 * holder writes through that very session, so it cannot commit once it has lost the lock. It gives
 * signs of life, and a standby ends a session that has given none for too long. Only the server's
 * clock counts.
 */
final class PostgresLock implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PostgresLock.class);
  private static final int PINGS_PER_TIMEOUT = 5;

  /** A holder for whom the server waits. One that waits for the server is not at fault. */
  private static final String SILENT_HOLDER =
      """
      FROM pg_locks l JOIN pg_stat_activity a USING (pid)
      WHERE l.locktype = 'advisory' AND l.granted AND l.objsubid = 1
        AND (l.classid::bigint << 32 | l.objid::bigint) = ? AND a.datname = current_database()
        AND a.wait_event_type = 'Client'
        AND a.state_change < clock_timestamp() - ? * interval '1 millisecond'\
      """;

  private final PostgresSession session;
  private final PostgresSettings settings;
  private final long key;
  private final ScheduledExecutorService pings =
      Executors.newSingleThreadScheduledExecutor(
          task -> {
            Thread thread = new Thread(task, "zeph-ledger-lock");
            thread.setDaemon(true);
            return thread;
          });

  /** The silent holder's session and last sign of life, as the previous try found them. */
  private List<String> suspect = List.of();

  PostgresLock(PostgresSession session, PostgresSettings settings) {
    this.session = session;
    this.settings = settings;
    key =
        Hashes.sha256("zeph/v1/ledger-lock", Bytes.utf8(settings.schema()).toArray())
                .asBuffer()
                .getLong()
            >>> 1;
  }

  /** Call it again until it succeeds. */
  boolean tryAcquire() {
    if (!take() && !(endSilentHolder() && take())) {
      return false;
    }
    long pause = settings.takeoverAfter().toMillis() / PINGS_PER_TIMEOUT;
    Future<?> unused =
        pings.scheduleWithFixedDelay(session::ping, pause, pause, TimeUnit.MILLISECONDS);
    return true;
  }

  /** A process that wakes from a pause asks the server before it trusts its memory. */
  void requireHeld() {
    if (session.loss().isEmpty() && isSilentFor(settings.takeoverAfter().dividedBy(2))) {
      session.ping();
    }
    session
        .loss()
        .ifPresent(
            loss -> {
              throw loss;
            });
  }

  Optional<UnavailableException> outage() {
    return session
        .loss()
        .or(
            () ->
                isSilentFor(settings.takeoverAfter())
                    ? Optional.of(session.unreachable("it does not answer"))
                    : Optional.empty());
  }

  /** The lock would go with the session too, but only a moment after that is closed. */
  @Override
  public void close() {
    pings.shutdownNow();
    if (outage().isEmpty()) {
      try {
        session.rollback();
        session.query("SELECT pg_advisory_unlock_all()", row -> true);
      } catch (ZephException e) {
        LOG.debug("The lock goes with the session", e);
      }
    }
  }

  private boolean isSilentFor(Duration time) {
    return session.silence().compareTo(time) > 0;
  }

  private boolean take() {
    return session.query("SELECT pg_try_advisory_lock(?)", row -> row.getBoolean(1), key).get(0);
  }

  /** Only on the second sight: the first may have caught the end of a long statement. */
  private boolean endSilentHolder() {
    String sign = "(a.pid || ' ' || a.state_change)";
    long timeout = settings.takeoverAfter().toMillis();
    List<String> before = suspect;
    suspect =
        session.query("SELECT " + sign + SILENT_HOLDER, row -> row.getString(1), key, timeout);
    if (suspect.isEmpty() || !suspect.equals(before)) {
      return false;
    }
    LOG.warn("The process that holds the ledger {} is silent, so its session is ended", settings);
    session.query(
        "SELECT pg_terminate_backend(a.pid, 1000) " + SILENT_HOLDER + " AND " + sign + " = ?",
        row -> true,
        key,
        timeout,
        suspect.get(0));
    return true;
  }
}
