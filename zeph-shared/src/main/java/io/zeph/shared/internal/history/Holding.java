package io.zeph.shared.internal.history;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.message.Names;

/** Names a grant that the transformer holds for a reader. */
public record Holding(String stream, Bytes grant, String view) {
  public Holding {
    if (!Names.isValid(stream) || grant.length() != Terms.ID_LENGTH || !Names.isValid(view)) {
      throw new IllegalArgumentException("a holding names a stream, a grant and a view");
    }
  }
}
