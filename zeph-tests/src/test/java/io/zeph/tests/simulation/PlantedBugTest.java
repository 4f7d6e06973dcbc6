package io.zeph.tests.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.zeph.crypto.internal.report.Reports;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Shows that each invariant can fail: the simulation finds a bug that is put into the product. */
@EnabledIfSystemProperty(
    named = "zeph.bugs",
    matches = ".+",
    disabledReason = "a long search of seeds; needs -Dzeph.bugs=.")
class PlantedBugTest {
  /** Picks bugs by their story. */
  private static final Pattern ONLY = Pattern.compile(System.getProperty("zeph.bugs", "."));

  static Stream<Arguments> bugs() {
    return Stream.of(
        bug(
            Invariant.ROW_EQUALS_ORACLE,
            "a repeated token is added twice",
            Fault.MESSAGE_REPEATED,
            "coordinator.AwaitedAnswers",
            "Set.remove",
            true),
        bug(
            Invariant.FLOOR_HOLDS,
            "a controller does not count the set",
            Fault.SET_BELOW_FLOOR,
            "pairwise.SetAnswerer",
            "MemberSet.refusal",
            null),
        bug(
            Invariant.FLOOR_HOLDS,
            "tokens have no masks",
            Fault.PARTY_STALLED,
            "pairwise.SetAnswerer",
            "PairwisePlan.isOfPopulation",
            false),
        bug(
            Invariant.BUDGET_HOLDS,
            "charges are not added up",
            Fault.SECRET_PLAN,
            "budget.Account",
            "Account.charged",
            0L),
        bug(
            Invariant.RELEASED_ONCE,
            "the ledger forgets other queries",
            Fault.BACKFILL_QUERY,
            "plan.PolicyEnforcer",
            "Account.isSpent",
            false),
        bug(
            Invariant.RELEASED_ONCE,
            "a broken chain closes no window",
            Fault.CONTROLLER_RESTORED,
            "plan.PolicyEnforcer",
            "Account.mayHaveForgotten",
            false),
        bug(
            Invariant.ROLLBACK_IS_NOTICED,
            "a start does not read the journal's end",
            Fault.CONTROLLER_RESTORED,
            "journal.CatchUp",
            "JournalScan.newest",
            Optional.empty()),
        bug(
            Invariant.RESTORE_KEEPS_CONSENT,
            "owners' rows are not replayed",
            Fault.CONTROLLER_RESTORED,
            "journal.JournalReplay",
            "JournalReplay.keyOf",
            Optional.empty()),
        bug(
            Invariant.RESTORE_KEEPS_CONSENT,
            "a suspended stream is announced",
            Fault.CONTROLLER_RESTORED,
            "owner.Annotator",
            "OwnedStream.isSuspended",
            false),
        bug(
            Invariant.TOKEN_OPENS_ONE_CHAIN,
            "seals are not checked",
            Fault.SPLICED_SEALS,
            "token.WindowDispatcher",
            "Seals.check",
            null),
        bug(
            Invariant.DELEGATION_HOLDS,
            "a delegation's signature is not checked",
            Fault.FALSE_DELEGATION,
            "plan.SeatChecker",
            "Delegation.isSignedBy",
            true),
        bug(
            Invariant.DELEGATION_HOLDS,
            "a delegation never ends",
            Fault.FALSE_DELEGATION,
            "plan.SeatChecker",
            "Delegation.untilMillis",
            Long.MAX_VALUE),
        bug(
            Invariant.DELEGATION_HOLDS,
            "a party needs no delegation from an owner on its host",
            Fault.FALSE_DELEGATION,
            "plan.Participant",
            "HostedParty.actsFor",
            true),
        bug(
            Invariant.PLAN_BINDS_ITS_ROSTER,
            "a difference is not held against the root",
            Fault.FALSE_DIFFERENCE,
            "plan.PlanStore",
            "PlanRoster.isVouchedForBy",
            true),
        bug(
            Invariant.PLAN_BINDS_ITS_ROSTER,
            "a set may have vacant seats",
            Fault.VACANT_SEATS,
            "pairwise.MemberSet",
            "PlanRoster.hasAll",
            true),
        bug(
            Invariant.ANSWER_COVERS_ITS_SEATS,
            "a token lacks the keys of its seats",
            Fault.PARTY_STALLED,
            "pairwise.SetAnswerer",
            "Precomputations.addKeys",
            null),
        bug(
            Invariant.ANSWER_COVERS_ITS_SEATS,
            "all seats of a batch have one stretch",
            Fault.TRUSTEE_CRASHED,
            "trustees.TrusteesProtocol",
            "Map.size",
            0),
        bug(
            Invariant.ANSWER_COVERS_ITS_SEATS,
            "a trustee takes a seat twice",
            Fault.OVERLAPPING_DESCRIPTORS,
            "masks.MaskingPlan",
            "BitSet.get",
            false),
        bug(
            Invariant.FLOOR_HOLDS,
            "a trustee takes an altered descriptor",
            Fault.ALTERED_DESCRIPTOR,
            "masks.MaskingPlan",
            "TrusteeKey.verify",
            true),
        bug(
            Invariant.NO_READING_IS_LOST,
            "a party never gets a snapshot",
            Fault.PLAN_MISSED,
            "pairwise.PairwiseCoordinator",
            "RosterSender.resendToControllers",
            null),
        bug(
            Invariant.NO_READING_IS_LOST,
            "no message is parked",
            Fault.CHECK_SLOW,
            "token.WindowDispatcher",
            "ControllerPlans.park",
            null),
        bug(
            Invariant.PAD_USED_ONCE,
            "a producer's generator repeats",
            Fault.PRODUCER_RESTORED,
            "chain.RecordEncryptor",
            "SecureRandom.nextLong",
            4L),
        bug(
            Invariant.TRUSTEE_ANSWERS_ONCE,
            "a trustee keeps no record",
            Fault.SECOND_SET,
            "masks.MaskingProtocol",
            "AnswerLog.hasAnswered",
            false),
        bug(
            Invariant.TRUSTEE_ANSWERS_ONCE,
            "a trustee's broken chain closes no window",
            Fault.TRUSTEE_RESTORED,
            "core.AnswerLog",
            "TimeBounds.mayHaveForgotten",
            false),
        bug(
            Invariant.FLOOR_HOLDS,
            "a trustee does not count the set",
            Fault.SET_BELOW_FLOOR,
            "masks.MaskingPlan",
            "Plan.floor",
            0),
        bug(
            Invariant.FLOOR_HOLDS,
            "a trustee does not check descriptors' tags",
            Fault.DIFFERING_SETS,
            "masks.MaskingPlan",
            "TrusteeKey.verify",
            true),
        bug(
            Invariant.BUDGET_HOLDS,
            "a trustee adds no noise",
            Fault.SECRET_PLAN,
            "masks.MaskingPlan",
            "Disclosure.noisy",
            false),
        bug(
            Invariant.ONLY_THE_SET_OPENS,
            "a controller believes a trustee's name",
            Fault.FOREIGN_TRUSTEE,
            "protocol.CommitteePlan",
            "PartyContext.trusts",
            true),
        bug(
            Invariant.ONLY_THE_SET_OPENS,
            "a controller takes any trustee",
            Fault.FOREIGN_TRUSTEE,
            "plan.PolicyEnforcer",
            "PolicyCheck.ofParties",
            Optional.empty()),
        bug(
            Invariant.ONLY_THE_RECIPIENT_OPENS,
            "a controller takes any recipient",
            Fault.SWAPPED_RECIPIENT,
            "plan.PolicyEnforcer",
            "PolicyCheck.ofParties",
            Optional.empty()),
        bug(
            Invariant.ONLY_THE_RECIPIENT_OPENS,
            "a trustee does not seal",
            Fault.SWAPPED_RECIPIENT,
            "masks.MaskingProtocol",
            "Plan.recipient",
            null),
        bug(
            Invariant.ONLY_THE_SET_OPENS,
            "a trustee may be listed twice",
            Fault.TRUSTEE_LISTED_TWICE,
            "plan.PlanFaults",
            "Committee.repeatsKey",
            false),
        bug(
            Invariant.HISTORY_EQUALS_ORACLE,
            "a reader does not check MACs",
            Fault.HISTORY_ALTERED,
            "internal.SegmentDecryptor",
            "ChainKeys.verify",
            true),
        bug(
            Invariant.ONLY_THE_GRANT_OPENS,
            "keys are released before their time",
            Fault.GRANT_STOPPED,
            "grant.GrantManager",
            "GrantManager.lastBorder",
            Long.MAX_VALUE),
        bug(
            Invariant.ONLY_THE_GRANT_OPENS,
            "an old order brings an ended grant back",
            Fault.GRANT_ENDED,
            "history.CommandHandler",
            "ReplayWindow.isReplay",
            false),
        bug(
            Invariant.SMALL_CELLS_STAY_HIDDEN,
            "no cell is suppressed",
            Fault.PARTY_STALLED,
            "result.Projection",
            "SmallCells.affects",
            false),
        bug(
            Invariant.HOLDERS_STAY_HIDDEN,
            "counts are not verified",
            Fault.ALTERED_COUNTS,
            "token.ProvedCounts",
            "StreamKeys.verifyCounts",
            true),
        bug(
            Invariant.HOLDERS_STAY_HIDDEN,
            "bits open below the floor",
            Fault.PARTY_STALLED,
            "pairwise.SetAnswerer",
            "MemberSet.opensBitsOf",
            true),
        bug(
            Invariant.NO_CHOICE_BY_ID,
            "a controller takes any filter",
            Fault.CHOSEN_BY_ID,
            "plan.PlanFaults",
            "Condition.choosesExactTotalById",
            false),
        bug(
            Invariant.HIDING_TIME_STAYS_HIDDEN,
            "the ledger does not note who filled a floor",
            Fault.PAST_MADE_PUBLIC,
            "plan.PolicyEnforcer",
            "HeldPlan.isOfPopulation",
            false),
        bug(
            Invariant.METADATA_OF_THE_TIME,
            "a controller believes the server's groups",
            Fault.WRONG_REGION,
            "plan.PolicyEnforcer",
            "Condition.matches",
            true),
        bug(
            Invariant.METADATA_OF_THE_TIME,
            "a move rewrites the past",
            Fault.STREAM_MOVED,
            "owner.StreamEditor",
            "PartyContext.now",
            0L),
        bug(
            Invariant.SHIFT_MOVES_EACH_READING,
            "a sum is shifted once",
            Fault.PARTY_STALLED,
            "token.StreamToken",
            "ProvedCounts.of",
            1L),
        bug(
            Invariant.REVOCATION_LASTS,
            "a start forgets the revocation lists",
            Fault.OWNER_REVOKED,
            "runtime.RevocationExchange",
            "Ledger.query",
            List.of()),
        bug(
            Invariant.REVOCATION_LASTS,
            "a party takes no list from its topic",
            Fault.OWNER_REVOKED,
            "runtime.RevocationExchange",
            "Assembly.add",
            Optional.empty()),
        bug(
            Invariant.ERASED_STAYS_ERASED,
            "a store is never too old for an erasure",
            Fault.TASK_FILES_OUTDATED,
            "runtime.Stamp",
            "Math.abs",
            0L),
        bug(
            Invariant.ONE_FINAL_ROW,
            "a store is never too old for a row",
            Fault.TASK_FILES_OUTDATED,
            "runtime.Stamp",
            "Math.abs",
            0L),
        bug(
            Invariant.ONE_FINAL_ROW,
            "a window waits for ever",
            Fault.MESSAGE_LOST,
            "coordinator.Deadlines",
            "Round.canTimeOut",
            false),
        bug(
            Invariant.ERASED_STAYS_ERASED,
            "a controller does not announce again",
            Fault.INPUT_EXPIRED,
            "internal.Resender",
            "Resend$Wanted.isSignedBy",
            false),
        bug(
            Invariant.NO_READING_IS_LOST,
            "a shard does not report late streams",
            Fault.DEVICES_OFFLINE,
            "shard.ShardWindows",
            "Plan.lateMillis",
            0L),
        bug(
            Invariant.NO_READING_IS_LOST,
            "a window does not wait for a controller",
            Fault.CONTROLLER_AWAY,
            "coordinator.Deadlines",
            "Deadlines.lacksMuch",
            false),
        bug(
            Invariant.NO_READING_IS_LOST,
            "a late answer is not taken",
            Fault.TRUSTEE_AWAY,
            "coordinator.Outcomes",
            "Outcomes.hasTimeLeft",
            false),
        bug(
            Invariant.NO_READING_IS_LOST,
            "a RETRY finds no window",
            Fault.QUERY_RETRIED,
            "coordinator.Repairs",
            "Gaps.take",
            Optional.empty()),
        bug(
            Invariant.COUNTED_ONCE,
            "late streams revise any query",
            Fault.DEVICES_OFFLINE,
            "coordinator.Outcomes",
            "BoundQuery.emitChanges",
            true),
        bug(
            Invariant.REVISIONS_GROW,
            "a revision forgets the earlier parts",
            Fault.DEVICES_OFFLINE,
            "coordinator.Outcomes",
            "ReleasedParts.of",
            List.of()),
        bug(
            Invariant.REVISIONS_GROW,
            "all revisions have one number",
            Fault.DEVICES_OFFLINE,
            "coordinator.Outcomes",
            "RoundTerms.rows",
            0),
        bug(
            Invariant.WITHHELD_ROW_IS_TRUE,
            "an outage is blamed on the population",
            Fault.CONTROLLER_AWAY,
            "coordinator.WindowSet",
            "WindowSet.isMetWith",
            false),
        bug(
            Invariant.WITHHELD_ROW_IS_TRUE,
            "a row does not say that another can follow",
            Fault.DEVICES_OFFLINE,
            "coordinator.Outcomes",
            "Long.valueOf",
            null),
        bug(
            Invariant.DORMANT_STATE_ENDS,
            "a late period never ends",
            Fault.DEVICES_OFFLINE,
            "coordinator.Recovery",
            "DormantWindow.hasExpired",
            false),
        bug(
            Invariant.QUERY_RECOVERS,
            "rosters are never renewed",
            Fault.OWNER_JOINED,
            "manager.RunningQuery",
            "RunningQuery.isOutdated",
            false),
        bug(
            Invariant.NO_PARTY_FAILS,
            "a coordinator loses its runs",
            Fault.TASK_CRASHED,
            "coordinator.GroupRuns",
            "NavigableMap.get",
            null));
  }

  @ParameterizedTest(name = "{0}: {1}")
  @MethodSource("bugs")
  void plantedBug_breaksItsInvariant(
      Invariant invariant, String story, Fault helps, PlantedBug bug) {
    assertFound(bug, "1..8000", helps, invariant, story);
  }

  static Stream<Arguments> twoServerBugs() {
    return Stream.of(
        bug(
            Invariant.CONSENT_EXPIRES,
            "a light server needs no consent",
            Fault.POLICY_CHANGED,
            "light.LightServerPlan",
            "MemberConsents.coversAllBut",
            true),
        bug(
            Invariant.FLOOR_HOLDS,
            "a light server does not count the dropouts",
            Fault.SET_BELOW_FLOOR,
            "light.LightServerPlan",
            "OwnerCount.ownersWithout",
            100),
        bug(
            Invariant.RELEASED_ONCE,
            "a light server opens a round under each plan",
            Fault.REPLAY_ACROSS_PLANS,
            "light.LightServerPlan",
            "RoundStore$PlanRounds.check",
            null));
  }

  @ParameterizedTest(name = "{0}: {1}")
  @MethodSource("twoServerBugs")
  void plantedBugUnderTwoServer_breaksItsInvariant(
      Invariant invariant, String story, Fault helps, PlantedBug bug) {
    assumeTrue(Reports.isAvailable());
    assertFound(bug, "2..8000/16", helps, invariant, story);
  }

  private static void assertFound(
      PlantedBug bug, String seeds, Fault helps, Invariant invariant, String story) {
    assumeTrue(ONLY.matcher(story).find());
    OptionalLong seed = bug.firstBreaking(Seeds.range(seeds), helps, invariant);
    assertThat(seed).as(story).isPresent();
    System.out.printf("Seed %d breaks %s if %s%n", seed.getAsLong(), invariant, story);
  }

  /** To save time, only seeds with a fault that helps to show the bug are run. */
  private static Arguments bug(
      Invariant invariant, String story, Fault helps, String caller, String callee, Object result) {
    return arguments(invariant, story, helps, new PlantedBug(caller, callee, result));
  }
}
