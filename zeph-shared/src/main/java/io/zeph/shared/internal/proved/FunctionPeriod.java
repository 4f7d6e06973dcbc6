package io.zeph.shared.internal.proved;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.proof.Instance;
import io.zeph.crypto.internal.proof.Proof;
import io.zeph.shared.internal.message.SensorHeader;
import io.zeph.shared.internal.message.SignedHeader;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.schema.Parameters;
import io.zeph.shared.internal.wire.DigestInput;
import io.zeph.shared.internal.wire.FormatId;
import java.time.Instant;
import java.time.ZoneId;
import java.time.zone.ZoneRules;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.LongStream;

/**
 * One run of a proved function: on one stream, over one window. Prover and verifier each build the
 * proof's public inputs from it and the sensor's headers.
 *
 * @param zone gives each tick its time of day
 */
public record FunctionPeriod(
    String deployment, String stream, Window window, String zone, FunctionShape shape) {
  private static final String PROOF_LABEL = "zeph/v2/proof-signature";

  /** Why some headers do not give a function its readings. */
  public enum Flaw {
    /** They are not this stream's, in this layout, from the window's start to its end. */
    NOT_COVERED,
    /** They are not one sensor's, each following the one before. */
    BROKEN_CHAIN,
    /** A tick has no reading, and the function does not say what that means. */
    READINGS_MISSING
  }

  public static FunctionPeriod of(Plan plan, String stream, Window window, FunctionShape shape) {
    return new FunctionPeriod(
        plan.deployment(), stream, window, plan.disclosure().windows().zone(), shape);
  }

  /**
   * The first tick of each batch. Empty if the window is not made of as many as the shape allows.
   */
  public List<Long> batchStarts() {
    long batchMillis = shape.batchTicks() * tickMillis();
    boolean fits =
        window.start() >= 0
            && window.isOnTicks(batchMillis)
            && window.length() / batchMillis <= shape.batches();
    return LongStream.range(0, fits ? window.length() / batchMillis : 0)
        .mapToObj(batch -> window.start() / tickMillis() + batch * shape.batchTicks())
        .toList();
  }

  /** Checks all but the signatures, and how the first header joins on to earlier ones. */
  public Optional<Flaw> flawOf(List<SignedHeader> signed) {
    List<Long> starts = batchStarts();
    List<SensorHeader> headers = decode(signed);
    if (starts.isEmpty() || signed.size() != starts.size() || headers.size() != starts.size()) {
      return Optional.of(Flaw.NOT_COVERED);
    }
    List<Bytes> layouts = shape.function().layouts();
    for (int i = 0; i < headers.size(); i++) {
      if (!covers(headers.get(i), starts.get(i), layouts)) {
        return Optional.of(Flaw.NOT_COVERED);
      }
      if (i > 0 && !follows(headers.get(i), headers.get(i - 1), signed.get(i - 1).hash())) {
        return Optional.of(Flaw.BROKEN_CHAIN);
      }
    }
    int ticks = starts.size() * shape.batchTicks();
    boolean whole =
        layouts.stream().allMatch(layout -> present(headers, layout).cardinality() == ticks);
    return whole || shape.program().pricesMissing()
        ? Optional.empty()
        : Optional.of(Flaw.READINGS_MISSING);
  }

  /** The public inputs, from headers without a {@link #flawOf flaw}. */
  public Instance instance(List<SignedHeader> signed) {
    List<SensorHeader> headers = decode(signed);
    List<Bytes> layouts = shape.function().layouts();
    return new Instance(
        context(signed),
        shape.function().parameters(),
        localSeconds(),
        layouts.stream().map(layout -> present(headers, layout)).toList(),
        layouts.stream()
            .map(
                layout ->
                    headers.stream().map(header -> part(header, layout).commitment()).toList())
            .toList());
  }

  /** The public inputs if these ticks of each attribute had a reading. It has no commitments. */
  public Instance instanceWith(List<BitSet> present) {
    return new Instance(
        Bytes.EMPTY, shape.function().parameters(), localSeconds(), present, List.of());
  }

  public int ticks() {
    return Math.toIntExact(window.length() / tickMillis());
  }

  /** Signs with a function such as {@link PrivateKeys#sign}. */
  public Bytes sign(Instance instance, Proof proof, BiFunction<String, Bytes, Bytes> owner) {
    return owner.apply(PROOF_LABEL, signedBytes(instance, proof));
  }

  public boolean isSignedBy(PublicKeys owner, Instance instance, Proof proof, Bytes signature) {
    return owner.verify(PROOF_LABEL, signedBytes(instance, proof), signature);
  }

  private static Bytes signedBytes(Instance instance, Proof proof) {
    DigestInput in = new DigestInput(FormatId.PROOF_ANSWER);
    return in.bytes(instance.context())
        .bytes(Parameters.hash(instance.parameters()))
        .list(proof.outputs(), in::number)
        .bytes(proof.bytes())
        .sha256(PROOF_LABEL);
  }

  private Bytes context(List<SignedHeader> signed) {
    DigestInput in = new DigestInput(FormatId.PROOF_ANSWER);
    return in.text(deployment)
        .text(stream)
        .number(window.start())
        .number(window.end())
        .text(zone)
        .bytes(shape.function().hash())
        .list(signed, header -> in.bytes(header.hash()))
        .sha256("zeph/v2/proof-context");
  }

  private long tickMillis() {
    return shape.function().tickMillis();
  }

  private long[] localSeconds() {
    ZoneRules rules = ZoneId.of(zone).getRules();
    return LongStream.range(0, ticks())
        .mapToObj(tick -> Instant.ofEpochMilli(window.start() + tick * tickMillis()))
        .mapToLong(time -> time.getEpochSecond() + rules.getOffset(time).getTotalSeconds())
        .toArray();
  }

  private boolean covers(SensorHeader header, long fromTick, List<Bytes> layouts) {
    return header.deployment().equals(deployment)
        && header.stream().equals(stream)
        && header.fromTick() == fromTick
        && header.ticks() == shape.batchTicks()
        && layouts.stream().allMatch(layout -> header.indexOf(layout) >= 0);
  }

  private static boolean follows(SensorHeader header, SensorHeader before, Bytes hashBefore) {
    return header.sensor().equals(before.sensor())
        && header.counter() == before.counter() + 1
        && header.previous().equals(hashBefore);
  }

  private BitSet present(List<SensorHeader> headers, Bytes layout) {
    BitSet present = new BitSet();
    for (int batch = 0; batch < headers.size(); batch++) {
      int first = batch * shape.batchTicks();
      part(headers.get(batch), layout).presentTicks().stream()
          .forEach(tick -> present.set(first + tick));
    }
    return present;
  }

  private static SensorHeader.Part part(SensorHeader header, Bytes layout) {
    return header.parts().get(header.indexOf(layout));
  }

  private static List<SensorHeader> decode(List<SignedHeader> signed) {
    return signed.stream().flatMap(each -> each.header().stream()).toList();
  }
}
