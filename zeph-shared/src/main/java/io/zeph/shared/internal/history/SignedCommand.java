package io.zeph.shared.internal.history;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.shared.internal.text.Names;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.WireName;

/**
 * An encoded {@link Body} and its owner's signature. It travels in the stream's partition of the
 * records topic.
 *
 * @param sealedKeys the {@link GrantKeys} of a grant or a pass, and else empty
 */
@WireName("SignedOrder")
public record SignedCommand(Bytes encoded, Bytes signature, Bytes sealedKeys) {
  public static final Format<SignedCommand> FORMAT = Format.of(FormatId.ORDER, SignedCommand.class);

  private static final String LABEL = "zeph/v1/order";

  /**
   * A command, with the deployment and stream that it is for. Its {@code version} rises with each
   * command, so a copy does nothing.
   */
  public record Body(
      String deployment,
      String stream,
      long version,
      long issuedAt,
      Bytes certificate,
      @WireName("order") StorageCommand command) {
    public static final Format<Body> FORMAT = Format.of(FormatId.ORDER_BODY, Body.class);

    public Body {
      if (!Names.isValid(stream)) {
        throw new IllegalArgumentException("a command needs a stream id");
      }
    }
  }

  public static SignedCommand sign(Body body, Bytes sealedKeys, PrivateKeys owner) {
    Bytes encoded = Bytes.of(Body.FORMAT.encode(body));
    return new SignedCommand(encoded, owner.sign(LABEL, encoded), sealedKeys);
  }

  public Body body() {
    return Body.FORMAT.decode(encoded.toArray());
  }

  public boolean isSignedBy(PublicKeys owner) {
    return owner.verify(LABEL, encoded, signature);
  }

  public SignedCommand withoutKeys() {
    return new SignedCommand(encoded, signature, Bytes.EMPTY);
  }
}
