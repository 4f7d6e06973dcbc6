package io.zeph.controller.internal.token;

import io.zeph.controller.internal.owner.OwnedStream;
import io.zeph.controller.internal.plan.LocalMember;
import io.zeph.controller.internal.plan.ReleaseTerms;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Kdf;
import io.zeph.crypto.internal.noise.Noise;
import io.zeph.crypto.internal.stream.PayloadCipher;
import io.zeph.shared.internal.message.RawEvents;
import io.zeph.shared.internal.plan.Cell;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.plan.Distortion;
import io.zeph.shared.internal.plan.HolderBit;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Words;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * What one stream adds to a token, under any protocol. It exists only for a claim that has passed
 * its last check: see {@link TokenContext#authorize}. Masks and noise are the protocol's to add.
 */
public final class StreamToken {
  private final Claim claim;
  private final ReleaseTerms terms;

  StreamToken(Claim claim, ReleaseTerms terms) {
    this.claim = claim;
    this.terms = terms;
  }

  /** Adds the keys that open a stream's window, through the output map. */
  public static void addKeys(Claim claim, ReleaseTerms terms, TokenDraft draft) {
    if (!terms.map().columns().isEmpty()) {
      draft.addKeys(terms.keys(), terms.columns().keys(), claim.request.marks(), terms.map());
    }
  }

  /**
   * What {@link #addHolderBits} would add under these terms, or nothing if the stream gives none.
   */
  public static Words holderBits(Claim claim, ReleaseTerms terms) {
    StreamToken early = new StreamToken(claim, terms);
    if (!early.givesHolderBits()) {
      return Words.EMPTY;
    }
    long[] bits = new long[claim.member.plan().plan().holderBits()];
    early.addHolderBits(bits);
    return Words.wrap(bits);
  }

  public Claim claim() {
    return claim;
  }

  public ReleaseTerms terms() {
    return terms;
  }

  public LocalMember member() {
    return claim.member;
  }

  public Window window() {
    return claim.window();
  }

  /** Adds what the policy changes in the result, and the pseudonyms that the query asks for. */
  public void addDistortionsAndPseudonyms(long[] values, SecureRandom random) {
    addDistortions(values, random);
    addPseudonyms(values);
  }

  /**
   * Whether the plan has {@link HolderBit}s, and the device proves the counts that they follow
   * from.
   */
  public boolean givesHolderBits() {
    return member().plan().plan().holderBits() > 0 && claim.request.counts() != null;
  }

  /** Adds its keys and its holder bits, which follow from the same keys. */
  public void addKeysAndHolderBits(long[] values) {
    ProvedCounts counts = counts();
    terms.map().addRows(counts.openedKeys(), values);
    addHolderBits(counts, values);
    Arrays.fill(counts.openedKeys(), 0);
  }

  public void addHolderBits(long[] values) {
    addHolderBits(counts(), values);
  }

  /**
   * A count without its bit would point at the stream, so only cells of public attributes go
   * without, whatever the roster says and however many of the owner's streams hold them.
   */
  private void addHolderBits(ProvedCounts counts, long[] values) {
    ToLongFunction<Cell> inCell = cell -> counts.of(cell.column(), cell.buckets());
    List<HolderBit> bits = member().plan().holderBits(terms.schema());
    for (int bit = 0; bit < bits.size(); bit++) {
      if (terms.hidesAll() || bits.get(bit).readsAny(terms.purpose().exclusive())) {
        values[values.length - bits.size() + bit] += bits.get(bit).of(inCell);
      }
    }
  }

  /** Adds the keys of the window's single readings, for each attribute that is opened that way. */
  public void addPayloadKeys(List<List<Bytes>> payloadKeys) {
    long tick = terms.schema().tickMillis();
    for (String name : terms.map().disclosure().rawAttributes()) {
      Bytes tree = RawEvents.treeDefinition(terms.schema().attribute(name).orElseThrow());
      payloadKeys.add(
          PayloadCipher.create(terms.master(), terms.stream().name(), tree)
              .cover(window().start() / tick, window().end() / tick));
    }
  }

  private ProvedCounts counts() {
    return new ProvedCounts(claim.request, terms);
  }

  /** Applies the policy's own list: a server that could repeat a shift would learn its size. */
  private void addDistortions(long[] values, SecureRandom random) {
    List<OutputMap.Row> rows = terms.map().rows();
    for (Distortion distortion : terms.distortions()) {
      for (int i = 0; i < rows.size(); i++) {
        OutputMap.Row row = rows.get(i);
        if (distortion.appliesTo(row)) {
          if (distortion.shift() != 0) {
            values[i] += shift(terms.stream(), distortion) * counts().of(row);
          }
          if (distortion.perturb() != 0) {
            values[i] += Noise.share(1, BigInteger.valueOf(distortion.perturb()), 1, random);
          }
        }
      }
    }
  }

  /**
   * Uniform in {@code [-shift, shift]}, and the same in every window, query and device. Its label
   * differs from that of 0.1.0, in which an empty window could reveal the shift.
   */
  private static long shift(OwnedStream stream, Distortion distortion) {
    BigInteger bound = BigInteger.valueOf(distortion.shift()).abs();
    return new BigInteger(
            1, derive(stream, "zeph/v2/shift", distortion.attribute(), bound.toString()))
        .mod(bound.shiftLeft(1).add(BigInteger.ONE))
        .subtract(bound)
        .longValueExact();
  }

  /** A label lasts as long as the value that it stands for, and links no two queries. */
  private void addPseudonyms(long[] values) {
    Plan plan = member().plan().plan();
    OwnedStream stream = terms.stream();
    List<String> fields = plan.disclosure().pseudonyms();
    for (int i = 0; i < fields.size(); i++) {
      String field = fields.get(i);
      String value =
          Condition.valueOf(field, stream.name(), stream.state().metadataAt(window().start()));
      byte[] label =
          derive(stream, "zeph/v1/pseudonym", plan.query(), field, value == null ? "" : value);
      values[values.length - fields.size() + i] += ByteBuffer.wrap(label).getLong();
    }
  }

  private static byte[] derive(OwnedStream stream, String label, String... context) {
    byte[][] parts =
        Arrays.stream(context).map(p -> p.getBytes(StandardCharsets.UTF_8)).toArray(byte[][]::new);
    return Kdf.derive(stream.state().salt(), label, 32, parts).expose();
  }
}
