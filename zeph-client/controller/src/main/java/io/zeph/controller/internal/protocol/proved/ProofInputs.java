package io.zeph.controller.internal.protocol.proved;

import io.zeph.controller.internal.owner.StreamState;
import io.zeph.controller.internal.plan.LocalMember;
import io.zeph.controller.internal.plan.ReleaseTerms;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.proof.FunctionException;
import io.zeph.crypto.internal.proof.Instance;
import io.zeph.crypto.internal.proof.Program;
import io.zeph.crypto.internal.proof.Proof;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.internal.message.ProofAnswer;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.message.SealedBatch;
import io.zeph.shared.internal.message.SensorHeader;
import io.zeph.shared.internal.message.SignedHeader;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.PolicyCheck;
import io.zeph.shared.internal.plan.ProtocolSetup;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.proved.BatchCipher;
import io.zeph.shared.internal.proved.FunctionPeriod;
import io.zeph.shared.internal.proved.FunctionShape;
import io.zeph.shared.internal.proved.ProofKeys;
import io.zeph.shared.internal.schema.ProvedFunction;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that proving one window takes, from a request that has passed its checks. None of those
 * depends on a reading's value, so a refusal tells the server nothing new.
 *
 * @param openings for each batch, those of the function's inputs
 */
record ProofInputs(
    FunctionPeriod period,
    ProofKeys keys,
    Instance instance,
    List<List<BatchCipher.Opening>> openings) {
  /** What proving came to. The proof is null unless the outcome is {@code PROVED}. */
  record Result(ProofAnswer.Outcome outcome, @Nullable Proof proof) {}

  /** Takes terms under which the stream's policies allow the request's window. */
  static Checked<ProofInputs> of(
      PartyContext context, LocalMember member, Request request, ReleaseTerms terms) {
    Plan plan = member.plan().plan();
    FunctionShape shape = FunctionShape.of(terms.schema(), terms.map()).orElse(null);
    if (shape == null) {
      return Checked.refuse(Refusal.FUNCTION_NOT_APPROVED);
    }
    FunctionPeriod period =
        FunctionPeriod.of(plan, member.stream().name(), request.window(), shape);
    List<SignedHeader> headers = request.batches().stream().map(SealedBatch::signed).toList();
    if (period.flawOf(headers).isPresent()) {
      return Checked.refuse(Refusal.INVALID_BATCHES);
    }
    List<List<BatchCipher.Opening>> openings = open(request.batches(), shape.function(), terms);
    if (openings.size() < headers.size()) {
      return Checked.refuse(Refusal.INVALID_BATCHES);
    }
    Instance instance = period.instance(headers);
    if (!allowsParameters(shape.program(), instance, request.window(), terms)) {
      return Checked.refuse(Refusal.PARAMETERS_NOT_APPROVED);
    }
    return context
        .settings()
        .setups()
        .find(shape, context.trust(), Instant.ofEpochMilli(context.now()))
        .filter(keys -> plan.setup().equals(new ProtocolSetup.Proved(keys.id())))
        .map(keys -> Checked.accept(new ProofInputs(period, keys, instance, openings)))
        .orElse(Checked.refuse(Refusal.SETUP_MISSING));
  }

  /**
   * Runs the function and proves it. It may run on any thread, and its time depends on readings.
   */
  Result prove() {
    int inputs = period.shape().function().inputs().size();
    long[][] readings = new long[inputs][];
    List<List<Secret>> blindings = new ArrayList<>();
    for (int input = 0; input < inputs; input++) {
      int at = input;
      readings[at] =
          openings.stream()
              .flatMapToLong(batch -> Arrays.stream(batch.get(at).readings()))
              .toArray();
      blindings.add(openings.stream().map(batch -> batch.get(at).blinding()).toList());
    }
    try {
      return keys.prover()
          .prove(instance, readings, blindings)
          .map(proof -> new Result(ProofAnswer.Outcome.PROVED, proof))
          .orElse(new Result(ProofAnswer.Outcome.CHECK_FAILED, null));
    } catch (RuntimeException e) {
      // The prover verifies its own proof, which fails unless the readings open the commitments.
      // Any other fault must also leave at the set time, and say no more.
      return new Result(ProofAnswer.Outcome.UNPROVABLE, null);
    } finally {
      Arrays.stream(readings).forEach(each -> Arrays.fill(each, 0));
      openings.forEach(batch -> batch.forEach(opening -> Arrays.fill(opening.readings(), 0)));
    }
  }

  /** Those of the batches that open, which are all if the stream's device sealed them. */
  private static List<List<BatchCipher.Opening>> open(
      List<SealedBatch> batches, ProvedFunction function, ReleaseTerms terms) {
    BatchCipher cipher = new BatchCipher(terms.keys().auth());
    List<Bytes> layouts = function.layouts();
    List<List<BatchCipher.Opening>> opened = new ArrayList<>();
    for (SealedBatch batch : batches) {
      SensorHeader header = batch.signed().header().orElseThrow();
      cipher
          .open(batch)
          .ifPresent(
              parts ->
                  opened.add(
                      layouts.stream().map(layout -> parts.get(header.indexOf(layout))).toList()));
    }
    return opened;
  }

  /**
   * Ticks without a reading hide nothing, so only the headers can tell whether a class is too
   * small.
   */
  private static boolean allowsParameters(
      Program program, Instance instance, Window window, ReleaseTerms terms) {
    int least =
        PolicyCheck.leastTicks(
            terms.map(),
            terms.stream().state().policiesOver(window.start()).stream()
                .map(StreamState.DatedPolicy::policy)
                .toList());
    try {
      program.checkParameters(instance.parameters());
      return least == 0 || program.smallestClass(instance) >= least;
    } catch (FunctionException e) {
      return false;
    }
  }
}
