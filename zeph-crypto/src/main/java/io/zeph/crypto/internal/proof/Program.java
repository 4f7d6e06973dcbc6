package io.zeph.crypto.internal.proof;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.proof.ProofCodec.Decoder;
import io.zeph.crypto.internal.proof.ProofCodec.Encoder;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A compiled function. Immutable, thread-safe, and freed when unreachable. All methods throw {@link
 * FunctionException} for bad input.
 */
public final class Program {
  public record Output(String name, long min, long max) {}

  /** Predicted by the cost model from the shape alone. */
  public record Costs(
      double proveMillis,
      double verifyMillis,
      double batchedVerifyMillis,
      double setupMillis,
      int proofBytes) {
    /** What the choice of back ends minimises. */
    public double weighted() {
      return ProofCalls.weigh(proveMillis, batchedVerifyMillis, setupMillis, proofBytes);
    }
  }

  /**
   * Where a {@code let}, {@code check} or {@code output} runs.
   *
   * @param readsPrivate if so it runs on the controller, and else the server computes it too
   * @param system empty if it needs no constraints of its own
   */
  public record Statement(
      int line, int column, boolean readsPrivate, Optional<ProofSystem> system) {}

  private final SharedHandle handle;
  private final Bytes digest;
  private final List<Output> outputs;
  private final List<Statement> statements;
  private final double leakageBits;
  private final Costs costs;
  private final boolean pricesMissing;
  private final boolean sumsTicks;
  private final boolean needsSetup;

  private Program(long address) {
    handle = new SharedHandle(address, ProofCalls::programFree);
    Decoder in = new Decoder(handle.call(ProofCalls::describe));
    digest = in.bytes();
    outputs = in.list(() -> new Output(in.text(), in.number(), in.number()));
    statements = in.list(() -> statement(in));
    leakageBits = in.real();
    costs = new Costs(in.real(), in.real(), in.real(), in.real(), in.size());
    pricesMissing = in.flag();
    sumsTicks = in.flag();
    needsSetup = in.flag();
  }

  private static Statement statement(Decoder in) {
    return new Statement(
        in.size(),
        in.size(),
        in.flag(),
        in.list(() -> in.flag() ? ProofSystem.GROTH16 : ProofSystem.SIGMA).stream().findFirst());
  }

  /** Whether the Rust library is loaded. Nothing else in this package works without it. */
  public static boolean isAvailable() {
    return ProofCalls.isLoaded();
  }

  /** The same shape gives the same program, with the same back ends, on every machine. */
  public static Program compile(Shape shape) {
    return compile(shape, List.of());
  }

  /**
   * For tests and benchmarks.
   *
   * @param forced if there are any, the statements with constraints take these back ends in turn
   */
  public static Program compile(Shape shape, List<ProofSystem> forced) {
    ProofCalls.requireLoaded();
    Encoder out = new Encoder().shape(shape);
    return new Program(
        ProofCalls.programNew(
            out.list(forced, system -> out.number(system == ProofSystem.GROTH16 ? 1 : 0)).array()));
  }

  /** A hash of the source, the constraints and each statement's back end. */
  public Bytes digest() {
    return digest;
  }

  public List<Output> outputs() {
    return outputs;
  }

  public List<Statement> statements() {
    return statements;
  }

  /** log2(possible outputs + 1). */
  public double leakageBits() {
    return leakageBits;
  }

  public Costs costs() {
    return costs;
  }

  /**
   * Whether the source says what a missing reading means. If not, an instance that lacks one is
   * refused everywhere.
   */
  public boolean pricesMissing() {
    return pricesMissing;
  }

  /**
   * Refuses unknown or lacking names, wrong lengths, values out of bounds, and repeated keys of a
   * table.
   */
  public void checkParameters(Map<String, List<Long>> parameters) {
    handle.run(
        program ->
            ProofCalls.checkParameters(program, new Encoder().parameters(parameters).array()));
  }

  /**
   * Whether readings reach the outputs and checks only through sums of a per-tick term, so that
   * {@link #smallestClass} means something.
   */
  public boolean sumsTicks() {
    return sumsTicks;
  }

  /**
   * Of the classes of ticks whose terms have equal public values, the fewest present ticks in one
   * that has any. 0 if none has, or unless {@link #sumsTicks}.
   */
  public int smallestClass(Instance instance) {
    byte[] message = new Encoder().instance(instance).array();
    return Math.toIntExact(handle.call(program -> ProofCalls.smallestClass(program, message)));
  }

  /**
   * Runs the interpreter. A failed check is a {@link FunctionException} at its place.
   *
   * @param readings for each input, one for each tick. Those of missing ticks are ignored.
   */
  public List<Long> evaluate(Instance instance, long[][] readings) {
    byte[] message = new Encoder().instance(instance).readings(readings).array();
    Decoder in = new Decoder(handle.call(program -> ProofCalls.evaluate(program, message)));
    return in.list(in::number);
  }

  public boolean needsSetup() {
    return needsSetup;
  }

  /** Runs Groth16's and the link's set-up, and erases its secrets. */
  public SetupKeys setUp() {
    Decoder in = new Decoder(handle.call(ProofCalls::setUp));
    return new SetupKeys(in.bytes(), in.bytes());
  }

  /** Checks the keys' encodings, subgroups and sizes once. */
  public Prover prover(SetupKeys keys) {
    return handle.call(
        program ->
            new Prover(
                ProofCalls.proverNew(
                    program, keys.verifying().toArray(), keys.proving().toArray())));
  }

  public Verifier verifier(Bytes verifyingKey) {
    return handle.call(
        program -> new Verifier(ProofCalls.verifierNew(program, verifyingKey.toArray())));
  }
}
