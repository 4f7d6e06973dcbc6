package io.zeph.shared.internal.history;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.text.Names;
import io.zeph.shared.internal.wire.WireName;

/** Names a grant that the transformer holds for a reader. */
@WireName("Holding")
public record GrantRef(String stream, Bytes grant, String view) {
  public GrantRef {
    if (!Names.isValid(stream) || grant.length() != GrantTerms.ID_LENGTH || !Names.isValid(view)) {
      throw new IllegalArgumentException("a reference names a stream, a grant and a view");
    }
  }
}
