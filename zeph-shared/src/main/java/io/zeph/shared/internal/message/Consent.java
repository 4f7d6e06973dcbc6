package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.shared.internal.plan.Window;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;

/**
 * An owner's signed permission for a light server to open one device's reports. The heavy server
 * could keep a withdrawal from the light server, so consent expires unless it is renewed.
 *
 * @param attributes those of the device's terms that the policy still allows
 * @param signature the owner's, over {@link #signedBytes}
 */
public record Consent(List<String> attributes, Span span, Bytes signature) {
  public static final String LABEL = "zeph/v1/report-consent";
  public static final long LONGEST_MILLIS = Duration.ofDays(7).toMillis();

  private static final int SIGNATURE_LENGTH = 64;

  /**
   * Which rounds may be opened, and when.
   *
   * @param fromMillis no round starts earlier, and none ends after {@code untilMillis}. Both lie
   *     within the device's epoch.
   * @param expiresMillis from then on no round opens, not even an earlier one
   */
  public record Span(long fromMillis, long untilMillis, long expiresMillis) {
    public boolean holdsAt(long now) {
      return now < expiresMillis && expiresMillis <= now + LONGEST_MILLIS;
    }

    public boolean covers(Window round, long now) {
      return holdsAt(now)
          && fromMillis <= round.start()
          && round.end() <= Math.min(untilMillis, expiresMillis);
    }
  }

  public Consent {
    attributes = List.copyOf(attributes);
    if (signature.length() > SIGNATURE_LENGTH) {
      throw new IllegalArgumentException("a signature has " + SIGNATURE_LENGTH + " bytes");
    }
  }

  /** Stands for all of it, signature included, for one device and light server. */
  public Bytes id(Bytes registration, Bytes lightServer) {
    return Hashes.sha256(
        "zeph/v1/report-consent-id",
        signedBytes(registration, lightServer).toArray(),
        signature.toArray());
  }

  public boolean isSignedBy(PublicKeys owner, Bytes registration, Bytes lightServer) {
    return owner.verify(LABEL, signedBytes(registration, lightServer), signature);
  }

  /** No less than it takes in a message. */
  public int size() {
    return 2 * SIGNATURE_LENGTH
        + attributes.stream().mapToInt(name -> 3 * (1 + name.length())).sum();
  }

  /** Takes the device's {@link Registration#context}, and the id of its light server. */
  public Bytes signedBytes(Bytes registration, Bytes lightServer) {
    return Hashes.sha256(
        LABEL,
        registration.toArray(),
        lightServer.toArray(),
        Hashes.frame(
            "attributes",
            attributes.stream().map(name -> Bytes.utf8(name).toArray()).toArray(byte[][]::new)),
        ByteBuffer.allocate(3 * Long.BYTES)
            .putLong(span.fromMillis())
            .putLong(span.untilMillis())
            .putLong(span.expiresMillis())
            .array());
  }
}
