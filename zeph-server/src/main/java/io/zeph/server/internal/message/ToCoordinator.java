package io.zeph.server.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.SignedHeader;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.Frozen;
import io.zeph.shared.internal.wire.Since;
import io.zeph.shared.internal.wire.WireName;
import io.zeph.shared.internal.wire.Words;
import java.util.List;

/**
 * The messages that shards and the policy manager send to a coordinator. They go through the
 * replies topic, keyed by the plan's route.
 */
public sealed interface ToCoordinator
    permits PlanMembers,
        Generation,
        ToCoordinator.Status,
        ToCoordinator.Advance,
        ToCoordinator.Partial,
        ToCoordinator.Deadline,
        ToCoordinator.Pause,
        ToCoordinator.Stop,
        ToCoordinator.PlanMessage,
        ToCoordinator.ReportTotals,
        ToCoordinator.Renewed,
        ToCoordinator.Resume,
        ToCoordinator.SumLost,
        ToCoordinator.Late,
        ToCoordinator.Flushed,
        ToCoordinator.RepairPlan,
        ToCoordinator.NoRepair,
        ToCoordinator.Retry,
        ToCoordinator.Finish,
        ToCoordinator.Cancel,
        ToCoordinator.ResumeRecovery,
        ToCoordinator.ForDerived,
        ToCoordinator.Subtotal,
        ToCoordinator.SensorHeaders,
        ToCoordinator.Unprovable {

  Format<ToCoordinator> FORMAT = Format.of(FormatId.COORDINATOR_MESSAGE, ToCoordinator.class);

  enum Milestone {
    NONE,
    /** The shard has looked at everything that it had stored when the window opened. */
    SWEPT,
    /** The shard will report no more streams for the window. */
    DONE
  }

  /** Members that a shard has found complete, or has excluded for good. */
  @Changed(in = 2, was = StatusV1.class)
  record Status(
      Bytes plan,
      long windowStart,
      int shard,
      List<Integer> complete,
      List<Integer> excluded,
      List<Integer> outOfBudget,
      Milestone milestone,
      List<Integer> proving,
      List<Integer> idle,
      List<Integer> postponed,
      int attempt)
      implements ToCoordinator {}

  record StatusV1(
      Bytes plan,
      long windowStart,
      int shard,
      List<Integer> complete,
      List<Integer> excluded,
      List<Integer> outOfBudget,
      Milestone milestone)
      implements Frozen<Status> {
    @Override
    public Status upgrade() {
      return new Status(
          plan,
          windowStart,
          shard,
          complete,
          excluded,
          outOfBudget,
          milestone,
          List.of(),
          List.of(),
          List.of(),
          0);
    }
  }

  /** A device is still uploading old records, so past windows should stay open. */
  record Advance(Bytes plan) implements ToCoordinator {}

  /** A shard's part of a fixed set's total, in the form that the plan's protocol has. */
  interface ShardTotal {
    Bytes plan();

    long windowStart();

    int shard();
  }

  /** A sum of ciphertexts. */
  record Partial(Bytes plan, long windowStart, int shard, Words sum)
      implements ToCoordinator, ShardTotal {}

  /**
   * The sum of all of a shard's complete streams when it closes a window, which are mostly the set.
   */
  @Since(2)
  record Subtotal(Partial partial, Bytes members, int attempt) implements ToCoordinator {}

  /** A {@link Partial} under two-server, with a point for each row. */
  record ReportTotals(Bytes plan, long windowStart, int shard, List<Bytes> totals)
      implements ToCoordinator, ShardTotal {}

  /** A coordinator's note to itself. Reading it shows that all earlier replies have been read. */
  record Deadline(Bytes plan, long windowStart, long sentAt) implements ToCoordinator {}

  /** The group has no streams left: open no window from this time until it has a new plan. */
  record Pause(String route, long fromMillis) implements ToCoordinator {}

  /** The query was terminated. */
  record Stop(String route) implements ToCoordinator {}

  /** A copy of a message that published a plan or a part of its roster. */
  @WireName("Paper")
  record PlanMessage(Bytes plan, int number, Bytes message) implements ToCoordinator {
    public static PlanMessage signed(Bytes encodedPlan, PrivateKeys service) {
      Broadcast signed =
          new Broadcast.SignedPlan(
              encodedPlan, service.sign(Broadcast.SignedPlan.LABEL, encodedPlan));
      return new PlanMessage(
          Plan.idOf(encodedPlan), 0, Bytes.wrap(Broadcast.FORMAT.encode(signed)));
    }
  }

  /** A member's owner has given a consent that the light server needs. */
  @Since(2)
  record Renewed(Bytes plan, Broadcast.Renewal renewal) implements ToCoordinator {}

  /** Messages between the roles may be lost, so ask the shards again for what is outstanding. */
  @Since(2)
  record Resume(String route) implements ToCoordinator {}

  /** A shard no longer has a window. Unless its total has come by now, that is lost. */
  @Since(2)
  record SumLost(Bytes plan, long windowStart, int shard) implements ToCoordinator {}

  /**
   * A stream's records now span a window that the shard had closed.
   *
   * @param usable false if they have no readings, or can never be added up
   */
  @Since(2)
  record Late(Bytes plan, long windowStart, int member, boolean usable) implements ToCoordinator {}

  /** Answers a {@link ToShard.Flush}, and so follows every earlier {@link Late} of the shard. */
  @Since(2)
  record Flushed(Bytes plan, long windowStart, int shard) implements ToCoordinator {}

  /** The plan for a repair. It may end earlier than was asked. */
  @Since(2)
  record RepairPlan(Repair repair, Generation generation) implements ToCoordinator {}

  /** The streams of a repair cannot meet their floor, or their policies allow none. */
  @Since(2)
  record NoRepair(Repair repair) implements ToCoordinator {}

  /** An analyst's RETRY, for all of a launch's groups. */
  @Since(2)
  record Retry(long launch, Period period) implements ToCoordinator {}

  /** Each of a launch's windows has a row. Dormant ones can still recover. */
  @Since(2)
  record Finish(long launch) implements ToCoordinator {}

  /** Nothing of a launch is to be recovered any more. */
  @Since(2)
  record Cancel(long launch) implements ToCoordinator {}

  /** A {@link Resume} for repairs and finished queries, which the policy manager does not track. */
  @Since(2)
  record ResumeRecovery(long lostAt) implements ToCoordinator {}

  @Since(2)
  record ForDerived(FeedMessage message) implements ToCoordinator {}

  /**
   * A {@link Partial} for a proved function: the headers that its proof must be about.
   *
   * @param sensor the certificate of the sensor that signed them
   */
  @Since(2)
  record SensorHeaders(
      Bytes plan, long windowStart, int shard, Bytes sensor, List<SignedHeader> headers)
      implements ToCoordinator, ShardTotal {}

  /** A stream's batches can give a proved function no result in a window. */
  @Since(2)
  record Unprovable(Bytes plan, long windowStart, Withheld cause) implements ToCoordinator {}
}
