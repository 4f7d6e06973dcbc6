package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import java.security.SecureRandom;
import java.util.Optional;

/**
 * The messages by which controllers send again what Kafka deleted before the transformer read it.
 */
public sealed interface Resend permits Resend.Wanted, Resend.Copy {
  Format<Resend> FORMAT = Format.of(FormatId.RESEND, Resend.class);

  /** The transformer found messages missing at this time. */
  record Wanted(long millis, Bytes signature) implements Resend {
    private static final String LABEL = "zeph/v1/resend-wanted";

    public static Wanted signed(Topics topics, long millis, PrivateKeys service) {
      return new Wanted(millis, service.sign(LABEL, signedBytes(topics, millis)));
    }

    public boolean isSignedBy(PublicKeys service, Topics topics) {
      return service.verify(LABEL, signedBytes(topics, millis), signature);
    }

    private static Bytes signedBytes(Topics topics, long millis) {
      return Bytes.utf8(topics.deployment() + " " + millis);
    }
  }

  /**
   * A signed annotation or order, sealed to the service. A ledger can keep it beyond an erasure,
   * since it shows no name.
   */
  record Copy(Bytes sealed) implements Resend {
    private static final String LABEL = "zeph/v1/resend-copy";

    public static Copy of(byte[] message, Topics topics, PublicKeys service, SecureRandom random) {
      return new Copy(service.seal(LABEL, Bytes.utf8(topics.deployment()), message, random));
    }

    public Optional<byte[]> open(Topics topics, PrivateKeys service) {
      return service.open(LABEL, Bytes.utf8(topics.deployment()), sealed);
    }
  }
}
