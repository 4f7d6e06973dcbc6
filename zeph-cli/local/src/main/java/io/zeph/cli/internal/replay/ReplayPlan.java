package io.zeph.cli.internal.replay;

import io.zeph.cli.internal.input.SortedReadings;
import io.zeph.query.internal.derived.CommonSource;
import io.zeph.query.internal.derived.Following;
import io.zeph.query.internal.derived.LaunchOrder;
import io.zeph.query.internal.sql.Bound;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.query.internal.sql.RowQuery;
import io.zeph.server.internal.message.Period;
import io.zeph.server.internal.planner.LaunchCheck;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.PolicyRefusedException;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of a replay's queries ask the controllers, for what time, and in what order all are
 * launched. It refuses what the server would, before anything is sent.
 */
final class ReplayPlan {

  /** More empty windows than this come from a wrong time, and would take hours. */
  private static final long MAX_EMPTY_WINDOWS = 100_000;

  /**
   * One query's part of the plan.
   *
   * @param period the windows that are printed
   * @param span the time that it is launched for, which is longer if a query that it feeds needs
   *     that
   * @param due null if another query feeds it
   */
  record Launch(ReplayQuery query, Period period, Window span, @Nullable DueRows due) {}

  private final ReplayJob job;
  private final String file;
  private final SortedReadings readings;
  private final List<Launch> launches = new ArrayList<>();
  private boolean needsRunningSources;

  ReplayPlan(ReplayJob job, String file, SortedReadings readings) {
    this.job = job;
    this.file = file;
    this.readings = readings;
    List<Bound> sourcesFirst =
        job.queries().stream()
            .map(ReplayQuery::bound)
            .sorted(Comparator.comparingInt(ReplayPlan::depth))
            .toList();
    List<LaunchOrder.Step> steps = LaunchOrder.of(sourcesFirst, readings.first().timeMillis());
    steps.forEach(step -> launches.add(plan(step, steps)));
  }

  /** Each source comes before the queries that it feeds. */
  List<Launch> launches() {
    return launches;
  }

  /**
   * Whether a query is derived only because its source holds an attribute, which ends with the
   * source's last row.
   */
  boolean needsRunningSources() {
    return needsRunningSources;
  }

  /** The time that the devices' chains must cover. */
  Window span() {
    return asking().map(Launch::span).reduce(ReplayPlan::joined).orElseThrow();
  }

  /** The first border after a time at which devices must end a record, or the largest number. */
  long borderAfter(long millis) {
    return asking()
        .filter(each -> millis < each.span().end())
        .mapToLong(
            each ->
                millis < each.span().start()
                    ? each.span().start()
                    : each.query().windows().at(millis).end())
        .min()
        .orElse(Long.MAX_VALUE);
  }

  /** When the last window has closed. */
  long closedAt() {
    return asking()
        .mapToLong(each -> each.span().end() + each.query().bound().base().graceMillis())
        .max()
        .orElseThrow();
  }

  private Stream<Launch> asking() {
    return launches.stream().filter(each -> each.due() != null);
  }

  private Launch plan(LaunchOrder.Step step, List<LaunchOrder.Step> all) {
    ReplayQuery query = queryOf(step);
    Period period = periodOf(query);
    Launch fed = new Launch(query, period, query.span(readings), null);
    if (step.source() != null && !step.substitute()) {
      return fed;
    }
    BoundQuery own = query.bound().base();
    if (step.substitute() && job.demandsOf(own).isRefused()) {
      return fed;
    }
    job.requireAllowed(query);
    job.requireValidIn(query, period);
    // A noisy query is derived only from a source that has all of its windows whole.
    Window span =
        all.stream()
            .filter(
                each ->
                    own.equals(each.source())
                        && each.query() instanceof BoundQuery follower
                        && follower.disclosure().noisy())
            .map(each -> queryOf(each).span(readings))
            .reduce(fed.span(), ReplayPlan::joined);
    DueRows due =
        new DueRows(
            job.policy().policy(), own, readings, Period.covering(own, span.start(), span.end()));
    Optional<Launch> holder =
        launches.stream()
            .filter(
                each ->
                    each.due() != null
                        && due.overlaps(each.due())
                        && !sharedAttributes(query, each.query()).isEmpty())
            .findFirst();
    if (holder.isPresent()) {
      if (step.substitute()) {
        needsRunningSources = true;
        return fed;
      }
      throw inUse(query, holder.get().query());
    }
    job.requireNoOverflow(query, due.largestGroup());
    return new Launch(query, period, span, due);
  }

  /** The part of the readings' time that a query asks for, if it can run there. */
  private Period periodOf(ReplayQuery query) {
    Window span = query.span(readings);
    if (span.start() < 0) {
      throw new InvalidInputException(
          file, readings.first().line(), "this row's window would start before 1970");
    }
    if (span.length() / query.windows().size().meanMillis() - readings.count()
        > MAX_EMPTY_WINDOWS) {
      throw new InvalidInputException(
          String.format(
              Locale.ROOT,
              "%s: the times reach from %s on line %d to %s on line %d, which leaves over %,d"
                  + " windows without a row; correct the wrong time, or use longer windows",
              file,
              Instant.ofEpochMilli(readings.first().timeMillis()),
              readings.first().line(),
              Instant.ofEpochMilli(readings.last().timeMillis()),
              readings.last().line(),
              MAX_EMPTY_WINDOWS));
    }
    Period period = Period.covering(query.bound(), span.start(), span.end());
    if (period.isEmpty()) {
      throw new InvalidInputException(
          "%s: no window with readings lies between START_TIME and END_TIME; those with readings reach from %s to %s"
              .formatted(
                  query.place(),
                  Instant.ofEpochMilli(span.start()),
                  Instant.ofEpochMilli(span.end())));
    }
    query.placing(() -> LaunchCheck.require(query.bound(), period));
    return period;
  }

  /** Those of both queries' attributes whose time is released only once. */
  private Set<String> sharedAttributes(ReplayQuery one, ReplayQuery other) {
    Set<String> shared = new TreeSet<>(job.demandsOf(one.bound().base()).value().exclusive());
    shared.retainAll(job.demandsOf(other.bound().base()).value().exclusive());
    return shared;
  }

  private PolicyRefusedException inUse(ReplayQuery query, ReplayQuery holder) {
    BoundQuery wanted = query.bound().base();
    BoundQuery held = holder.bound().base();
    long from = readings.first().timeMillis();
    String obstacle = Following.of(wanted, held, from).obstacle();
    return new PolicyRefusedException(
        "%s: %s and %s both read %s, which the policy releases once (%s). %s is not derived from %s%s%s"
            .formatted(
                query.place(),
                query.name(),
                holder.name(),
                String.join(" and ", sharedAttributes(query, holder)),
                Refusal.ATTRIBUTE_IN_USE.code(),
                query.name(),
                holder.name(),
                !obstacle.isEmpty()
                    ? ": " + obstacle
                    : wanted.derivable()
                        ? ": its START_TIME or END_TIME leaves out some of this time"
                        : ", since it says DERIVED = FALSE",
                obstacle.isEmpty()
                    ? ""
                    : CommonSource.of(wanted, held, from)
                        .map(sql -> ". Add a query that feeds both: CREATE STREAM Finest AS " + sql)
                        .orElse("")));
  }

  private ReplayQuery queryOf(LaunchOrder.Step step) {
    return job.queries().stream()
        .filter(each -> each.bound().equals(step.query()))
        .findFirst()
        .orElseThrow();
  }

  private static int depth(Bound query) {
    return query instanceof RowQuery rows ? 1 + depth(rows.source()) : 0;
  }

  private static Window joined(Window one, Window other) {
    return new Window(Math.min(one.start(), other.start()), Math.max(one.end(), other.end()));
  }
}
