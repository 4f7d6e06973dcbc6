package io.zeph.controller.internal.protocol.trustees;

import io.zeph.controller.internal.plan.LocalMember;
import io.zeph.controller.internal.plan.Participant;
import io.zeph.controller.internal.token.TokenContext;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Nonce;
import io.zeph.shared.internal.message.MaskedToken;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Words;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Sends masked tokens again. A token went out before its set was fixed and can still be left out,
 * so a copy has only the streams that were asked about again, and whose owners still agree.
 */
final class SentTokens {
  private record PlanWindow(Bytes plan, Window window) {}

  private record Copy(Participant participant, MaskedToken token, Bytes sent, BitSet wanted) {}

  private record Stored(MaskedToken token, Bytes sent) {}

  private final TokenContext tokens;

  /** By member. They are read once in a batch, however many requests are repeated. */
  private final Map<PlanWindow, Map<Integer, Stored>> stored = new HashMap<>();

  private final Map<Bytes, Copy> due = new LinkedHashMap<>();

  SentTokens(TokenContext tokens) {
    this.tokens = tokens;
  }

  /** False if no token is stored for the stream. */
  boolean resend(LocalMember member, Request request) {
    Stored found =
        stored
            .computeIfAbsent(new PlanWindow(request.plan(), request.window()), this::read)
            .get(member.index());
    if (found == null) {
      return false;
    }
    Refusal refusal =
        tokens.enforcer().checkConsent(member, request.epoch(), request.window()).refused();
    if (refusal != null) {
      tokens
          .replies()
          .refuse(
              member.participant(), member.index(), request.window(), request.attempt(), refusal);
      return true;
    }
    due.computeIfAbsent(
            found.sent(), sent -> new Copy(member.participant(), found.token(), sent, new BitSet()))
        .wanted()
        .set(Collections.binarySearch(found.token().descriptor().members(), member.index()));
    return true;
  }

  void finishBatch() {
    due.values().forEach(copy -> tokens.replies().resend(copy.participant().plan(), encode(copy)));
    due.clear();
    stored.clear();
  }

  private Map<Integer, Stored> read(PlanWindow key) {
    Map<Integer, Stored> byMember = new HashMap<>();
    for (Bytes sent : tokens.answers().all(key.plan(), key.window())) {
      Stored token = new Stored(MaskedToken.FORMAT.decodeTagged(sent.toArray()), sent);
      token.token().descriptor().members().forEach(member -> byMember.put(member, token));
    }
    return byMember;
  }

  /** Each stream's values are those that were committed, never new ones. */
  private Bytes encode(Copy copy) {
    MaskedToken whole = copy.token();
    if (copy.wanted().cardinality() == whole.descriptor().members().size()) {
      return copy.sent();
    }
    int width = copy.participant().plan().plan().outputWidth();
    long[] values =
        copy.wanted().stream()
            .mapToObj(at -> Arrays.stream(whole.values().array(), at * width, (at + 1) * width))
            .flatMapToLong(each -> each)
            .toArray();
    Nonce nonce = Nonce.random(tokens.party().random());
    MaskedToken part =
        new MaskedToken(
            whole.plan(),
            whole.party(),
            whole.windowStart(),
            whole.descriptor().only(copy.wanted()),
            nonce,
            Words.wrap(values));
    return Bytes.wrap(
        MaskedToken.FORMAT.encodeTagged(
            part, (bytes, length) -> copy.participant().channel().gmac(nonce, bytes, length)));
  }
}
