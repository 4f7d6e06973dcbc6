package io.zeph.server.internal.protocol.proved;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.proof.FunctionException;
import io.zeph.crypto.internal.proof.Program;
import io.zeph.server.internal.catalog.CatalogStream;
import io.zeph.server.internal.message.NoiseShares;
import io.zeph.server.internal.message.Period;
import io.zeph.server.internal.planner.Candidate;
import io.zeph.server.internal.planner.Contribution;
import io.zeph.server.internal.planner.Group;
import io.zeph.server.internal.planner.PlannerContext;
import io.zeph.server.internal.planner.PlannerProtocol;
import io.zeph.server.internal.planner.ProtocolChoice;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Demands;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.PolicyCheck;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.proved.FunctionPeriod;
import io.zeph.shared.internal.proved.FunctionShape;
import io.zeph.shared.internal.proved.ProofKeys;
import io.zeph.shared.internal.schema.Protocol;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Each stream is a group of its own, so this class is also the protocol's only choice. */
public final class ProvedPlanner implements PlannerProtocol, ProtocolChoice {
  private static final int WINDOWS_TRIED = 7;

  private record Proofs(Bytes verifier) implements Contribution {
    @Override
    public Optional<Bytes> keyId() {
      return Optional.of(verifier);
    }
  }

  private final PlannerContext context;

  /** Null unless the query calls a function. */
  private final @Nullable FunctionShape shape;

  private final Optional<ProofKeys> keys;
  private int smallestClass = -1;

  public ProvedPlanner(PlannerContext context) {
    this.context = context;
    this.shape =
        FunctionShape.of(context.query().schema(), context.query().outputMap()).orElse(null);
    this.keys = Optional.ofNullable(shape).flatMap(context.proofKeys());
  }

  @Override
  public Optional<Refusal> checkParties(Policy policy, Demands demands) {
    return PolicyCheck.ofParties(policy, demands, null, context.query().recipient());
  }

  @Override
  public Checked<Contribution> qualify(CatalogStream stream, CatalogStream.Device device) {
    OutputMap map = context.query().outputMap();
    Checked<Contribution> ordinary = Contribution.ofController(device, map);
    if (ordinary.isRefused()) {
      return ordinary;
    }
    int least = PolicyCheck.leastTicks(map, List.of(stream.policy()));
    if (least > 0 && smallestClass() < least) {
      return Checked.refuse(Refusal.PARAMETERS_NOT_APPROVED);
    }
    return keys.map(found -> Checked.<Contribution>accept(new Proofs(found.id())))
        .orElse(Checked.refuse(Refusal.SETUP_MISSING));
  }

  @Override
  public Collection<ProtocolChoice> choicesFor(List<Candidate> candidates) {
    return shape == null ? List.of() : List.of(this);
  }

  @Override
  public Protocol protocol() {
    return Protocol.PROVED;
  }

  @Override
  public Optional<Refusal> refusalOf(Candidate candidate) {
    return checkParties(candidate.stream().policy(), candidate.demands());
  }

  @Override
  public List<Identity> thirdParties(List<Candidate> roster) {
    return List.of();
  }

  @Override
  public boolean canRun(List<Candidate> roster) {
    return true;
  }

  @Override
  public NoiseShares noise(Group group) {
    return NoiseShares.ofOwners(0, 0);
  }

  @Override
  public boolean chargesWithheldWindows() {
    return false;
  }

  @Override
  public boolean refusesWholeWindows() {
    return false;
  }

  @Override
  public String trust(Group group) {
    return "no third party";
  }

  @Override
  public void explain(Group group, Period period, BiConsumer<String, String> lines) {
    FunctionShape called = Objects.requireNonNull(shape);
    Program.Costs costs = called.program().costs();
    lines.accept("function", called.function().name() + " " + called.function().hash().hex());
    lines.accept(
        "each proof",
        String.format(
            Locale.ROOT,
            "about %,d bytes, %.0f ms to make and %.1f ms to verify in a batch",
            costs.proofBytes(),
            costs.proveMillis(),
            costs.batchedVerifyMillis()));
  }

  /**
   * The best that the next few windows can have, if every tick has a reading. A change of the
   * clocks or a weekend can make one window worse, which its controller then refuses by itself.
   */
  private int smallestClass() {
    Windows windows = context.query().disclosure().windows();
    Window window = windows.at(context.now());
    boolean known = smallestClass >= 0;
    for (int i = 0; i < WINDOWS_TRIED && !known; i++, window = windows.at(window.end())) {
      smallestClass = Math.max(smallestClass, smallestClassIn(window, windows.zone()));
    }
    return smallestClass;
  }

  private int smallestClassIn(Window window, String zone) {
    FunctionShape called = Objects.requireNonNull(shape);
    FunctionPeriod period = new FunctionPeriod("", "", window, zone, called);
    if (period.batchStarts().isEmpty()) {
      return 0;
    }
    BitSet all = new BitSet();
    all.set(0, period.ticks());
    try {
      return called
          .program()
          .smallestClass(
              period.instanceWith(Collections.nCopies(called.function().inputs().size(), all)));
    } catch (FunctionException e) {
      return 0;
    }
  }
}
