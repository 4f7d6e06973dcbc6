package io.zeph.controller.internal;

import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.shared.internal.message.MaskedToken;
import io.zeph.shared.internal.message.Ready;
import io.zeph.shared.internal.message.ReadyBatch;
import io.zeph.shared.internal.message.Token;
import io.zeph.shared.internal.wire.Format;
import java.util.List;

/** What a host sent in one step. */
record Sent(List<OutgoingRecord> messages) {
  List<Ready> readies() {
    return decode(ReadyBatch.FORMAT).stream().flatMap(batch -> batch.answers().stream()).toList();
  }

  List<Token> tokens() {
    return decode(Token.FORMAT);
  }

  List<MaskedToken> maskedTokens() {
    return decode(MaskedToken.FORMAT);
  }

  /** Each answer as "ready", "deferred" or the code of its refusal. */
  List<String> verdicts() {
    return readies().stream()
        .map(r -> r.deferred() ? "deferred" : r.refusal() == null ? "ready" : r.refusal().code())
        .toList();
  }

  private <T> List<T> decode(Format<T> format) {
    return messages.stream()
        .map(message -> message.value().toArray())
        .filter(format::matches)
        .map(format::decodeTagged)
        .toList();
  }
}
