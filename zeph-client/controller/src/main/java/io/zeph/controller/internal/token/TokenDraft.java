package io.zeph.controller.internal.token;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.stream.ColumnSet;
import io.zeph.crypto.internal.stream.StreamKeys;
import io.zeph.shared.internal.message.Mark;
import io.zeph.shared.internal.message.Token;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.Words;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A token's vector as it is added up, and then its message. It checks no policy. */
public final class TokenDraft {
  /** A thread's last vector, all zeros. A new one for each token costs as much as its keys. */
  private static final ThreadLocal<long @Nullable []> SPARE = new ThreadLocal<>();

  private final long[] values;

  public TokenDraft(int outputWidth) {
    long[] spare = SPARE.get();
    SPARE.set(null);
    values = spare != null && spare.length == outputWidth ? spare : new long[outputWidth];
  }

  /** The vector itself, for noise and masks. */
  public long[] values() {
    return values;
  }

  /** Adds what opens one stream between its marks. The columns are the map's. */
  public void addKeys(StreamKeys stream, ColumnSet columns, List<Mark> marks, OutputMap map) {
    if (map.isIdentity() && values.length == columns.width()) {
      addSegments(stream, columns, marks, values);
      return;
    }
    long[] keys = new long[columns.width()];
    addSegments(stream, columns, marks, keys);
    map.addRows(keys, values);
    Arrays.fill(keys, 0);
  }

  /** Makes the vector a stretch of a longer one. This draft is then used up. */
  public void moveTo(TokenDraft longer, int offset) {
    System.arraycopy(values, 0, longer.values, offset, values.length);
    Arrays.fill(values, 0);
    SPARE.set(values);
  }

  /** The message, with its tag under the plan's channel key. The draft is then used up. */
  public Bytes encode(Function<Words, Token> message, MacKey channel) {
    Token token = message.apply(Words.wrap(values));
    return encode(Token.FORMAT, token, token.nonce(), channel);
  }

  public <T> Bytes encode(Format<T> format, T message, Nonce nonce, MacKey channel) {
    byte[] encoded =
        format.encodeTagged(message, (bytes, length) -> channel.gmac(nonce, bytes, length));
    Arrays.fill(values, 0);
    SPARE.set(values);
    return Bytes.wrap(encoded);
  }

  static void addSegments(StreamKeys stream, ColumnSet columns, List<Mark> marks, long[] keys) {
    for (int i = 1; i < marks.size(); i++) {
      stream.addToken(columns, marks.get(i - 1).node(), marks.get(i).node(), keys);
    }
  }
}
