package io.zeph.controller.internal.round;

import io.zeph.controller.internal.owner.HostedOwner;
import io.zeph.controller.internal.owner.OwnedStream;
import io.zeph.controller.internal.plan.HeldPlan;
import io.zeph.controller.internal.plan.LocalMember;
import io.zeph.controller.internal.plan.Participant;
import io.zeph.controller.internal.plan.ReleaseTerms;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Kdf;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.WeakKeyException;
import io.zeph.crypto.internal.mask.TrusteeKey;
import io.zeph.crypto.internal.noise.Noise;
import io.zeph.crypto.internal.release.RecipientPad;
import io.zeph.crypto.internal.stream.PayloadCipher;
import io.zeph.shared.internal.message.Descriptor;
import io.zeph.shared.internal.message.MaskedToken;
import io.zeph.shared.internal.message.RawEvents;
import io.zeph.shared.internal.message.Token;
import io.zeph.shared.internal.plan.Cell;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.plan.Disclosure;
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
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;

/** Computes a controller's tokens. All checks come before it. */
final class TokenMaker {
  /** A claim that has passed its last check. */
  record Part(Claim claim, ReleaseTerms terms) {
    /** Empty unless the plan needs counts and the device proves them. */
    Optional<ProvedCounts> counts() {
      return claim.request.counts() == null
          ? Optional.empty()
          : Optional.of(new ProvedCounts(claim.request, terms));
    }
  }

  private final SecureRandom random;

  TokenMaker(SecureRandom random) {
    this.random = random;
  }

  /** Throws {@link WeakKeyException} if a peer in the set, or the recipient, has a useless key. */
  Bytes make(Participant participant, List<Part> parts, MemberSet set) {
    HeldPlan plan = participant.plan();
    Disclosure disclosure = plan.plan().disclosure();
    TokenDraft draft = new TokenDraft(plan.plan().outputWidth());
    long[] values = draft.values();
    List<List<Bytes>> payloadKeys = new ArrayList<>();
    boolean counted = false;
    for (Part part : parts) {
      addStream(part, draft);
      addPayloadKeys(part.terms(), set.window(), payloadKeys);
      counted |= part.claim().seat.entry().counted();
      if (set.opensBitsOf(part.claim().seat.member()) && givesBits(part)) {
        addHolderBits(part, values);
      }
    }
    if (disclosure.noisy() && counted) {
      set.addNoiseShare(parts.get(0).terms().map(), parts.get(0).claim().headStart, values);
    }
    if (plan.isMasked()) {
      set.addMasks(participant, values);
    }
    PublicKeys recipient = plan.plan().recipient();
    Bytes sealedPad =
        recipient == null
            ? Bytes.EMPTY
            : RecipientPad.add(recipient, plan.id(), set.window().start(), values, random);
    return draft.encode(
        words ->
            new Token(
                plan.id(),
                participant.owner().id(),
                set.window().start(),
                set.hash(),
                Nonce.random(random),
                words,
                payloadKeys,
                sealedPad),
        participant.channel());
  }

  /** Throws {@link WeakKeyException} if a trustee could not keep a mask secret. */
  Bytes makeForTrustees(Part part) {
    LocalMember seat = part.claim().seat;
    HeldPlan plan = seat.plan();
    HostedOwner owner = seat.owner();
    Window window = part.claim().window();
    List<TrusteeKey> keys = seat.participant().trusteeKeys();
    byte[] drawn = new byte[Descriptor.SALT_LENGTH];
    random.nextBytes(drawn);
    Bytes salt = Bytes.of(drawn);
    boolean proves = givesBits(part);
    Bytes hash =
        Descriptor.hash(
            plan.id(),
            window,
            seat.member(),
            seat.entry().leaf(owner.name(), owner.id()),
            salt,
            proves);
    TokenDraft draft = new TokenDraft(plan.plan().outputWidth());
    addStream(part, draft);
    if (proves) {
      addHolderBits(part, draft.values());
    }
    keys.forEach(key -> key.addMask(hash, draft.values()));
    Descriptor descriptor =
        new Descriptor(
            seat.member(), salt, keys.stream().map(key -> key.tag(hash)).toList(), proves);
    Nonce nonce = Nonce.random(random);
    MaskedToken token =
        new MaskedToken(
            plan.id(), owner.id(), window.start(), descriptor, nonce, Words.wrap(draft.values()));
    return draft.encode(MaskedToken.FORMAT, token, nonce, seat.participant().channel());
  }

  private void addStream(Part part, TokenDraft draft) {
    addKeys(part, draft);
    addDistortions(part, draft.values());
    addPseudonyms(
        part.claim().seat.plan().plan(),
        part.terms().stream(),
        part.claim().window(),
        draft.values());
  }

  private static boolean givesBits(Part part) {
    return part.claim().seat.plan().plan().holderBits() > 0 && part.counts().isPresent();
  }

  /**
   * A count without its bit would point at the stream, so only cells of public attributes go
   * without, whatever the roster says and however many of the owner's streams hold them.
   */
  private static void addHolderBits(Part part, long[] values) {
    ProvedCounts counts = part.counts().orElseThrow();
    ToLongFunction<Cell> inCell =
        cell -> cell.buckets().stream().mapToLong(bucket -> counts.of(cell.column(), bucket)).sum();
    List<HolderBit> bits = part.claim().seat.plan().holderBits(part.terms().schema());
    List<String> hidden = part.terms().purpose().exclusive();
    boolean hidesAll = hidden.containsAll(part.terms().map().sources());
    for (int bit = 0; bit < bits.size(); bit++) {
      if (hidesAll || bits.get(bit).readsAny(hidden)) {
        values[values.length - bits.size() + bit] += bits.get(bit).of(inCell);
      }
    }
  }

  static void computeKeys(Claim claim, ReleaseTerms terms, TokenDraft draft) {
    if (!terms.map().columns().isEmpty()) {
      draft.addKeys(claim.seat.cipher(terms), claim.request.marks(), terms.map());
    }
  }

  private static void addKeys(Part part, TokenDraft draft) {
    Precomputations.HeadStart headStart = part.claim().headStart;
    if (headStart == null) {
      computeKeys(part.claim(), part.terms(), draft);
    } else {
      headStart.keys().addTo(draft.values());
    }
  }

  /** Applies the policy's own list: a server that could repeat a shift would learn its size. */
  private void addDistortions(Part part, long[] values) {
    ReleaseTerms terms = part.terms();
    List<OutputMap.Row> rows = terms.map().rows();
    for (Distortion distortion : terms.distortions()) {
      for (int i = 0; i < rows.size(); i++) {
        OutputMap.Row row = rows.get(i);
        if (distortion.appliesTo(row)) {
          if (distortion.shift() != 0) {
            values[i] += shift(terms.stream(), distortion) * part.counts().orElseThrow().of(row);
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
   * is not that of 0.1.0, whose constant an empty window has shown.
   */
  private static long shift(OwnedStream stream, Distortion distortion) {
    BigInteger reach = BigInteger.valueOf(distortion.shift()).abs();
    return new BigInteger(
            1, derive(stream, "zeph/v2/shift", distortion.attribute(), reach.toString()))
        .mod(reach.shiftLeft(1).add(BigInteger.ONE))
        .subtract(reach)
        .longValueExact();
  }

  /** A label lasts as long as the value that it stands for, and links no two queries. */
  private static void addPseudonyms(Plan plan, OwnedStream stream, Window window, long[] values) {
    List<String> fields = plan.disclosure().pseudonyms();
    for (int i = 0; i < fields.size(); i++) {
      String field = fields.get(i);
      String value =
          Condition.valueOf(field, stream.name(), stream.state().metadataAt(window.start()));
      byte[] label =
          derive(stream, "zeph/v1/pseudonym", plan.query(), field, value == null ? "" : value);
      values[values.length - fields.size() + i] += ByteBuffer.wrap(label).getLong();
    }
  }

  private static void addPayloadKeys(
      ReleaseTerms terms, Window window, List<List<Bytes>> payloadKeys) {
    long tick = terms.schema().tickMillis();
    for (String name : terms.map().disclosure().rawAttributes()) {
      Bytes tree = RawEvents.treeDefinition(terms.schema().attribute(name).orElseThrow());
      payloadKeys.add(
          PayloadCipher.create(terms.master(), terms.stream().name(), tree)
              .cover(window.start() / tick, window.end() / tick));
    }
  }

  private static byte[] derive(OwnedStream stream, String label, String... context) {
    byte[][] parts =
        Arrays.stream(context).map(p -> p.getBytes(StandardCharsets.UTF_8)).toArray(byte[][]::new);
    return Kdf.derive(stream.state().salt(), label, 32, parts).expose();
  }
}
