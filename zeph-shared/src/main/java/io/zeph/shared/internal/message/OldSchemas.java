package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import java.util.List;
import java.util.stream.Stream;

/**
 * The schemas that a deployment stored under 0.1.0's defaults, under the service's signature. A new
 * controller cannot tell them from new ones by their text.
 */
public record OldSchemas(List<String> names, Bytes signature) {
  public static final Format<OldSchemas> FORMAT = Format.of(FormatId.OLD_SCHEMAS, OldSchemas.class);

  /** Its place in the requests topic, which every controller may read. */
  public static final int PARTITION = 0;

  private static final String LABEL = "zeph/v1/old-schemas";

  public static OldSchemas signed(Topics topics, List<String> names, PrivateKeys service) {
    return new OldSchemas(names, service.sign(LABEL, digest(topics, names)));
  }

  public boolean isSignedBy(PublicKeys service, Topics topics) {
    return service.verify(LABEL, digest(topics, names), signature);
  }

  private static Bytes digest(Topics topics, List<String> names) {
    return Hashes.sha256(
        LABEL,
        Stream.concat(Stream.of(topics.deployment()), names.stream())
            .map(text -> Bytes.utf8(text).toArray())
            .toArray(byte[][]::new));
  }
}
