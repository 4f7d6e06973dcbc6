package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PrivateKeys;
import java.util.Optional;

/** An encoded {@link SensorHeader} and its sensor's signature. */
public record SignedHeader(Bytes body, Bytes signature) {
  private static final String LABEL = "zeph/v2/sensor-header";

  public static SignedHeader sign(SensorHeader header, PrivateKeys sensor) {
    Bytes body = Bytes.wrap(SensorHeader.FORMAT.encode(header));
    return new SignedHeader(body, sensor.sign(LABEL, body));
  }

  /** Empty if the body is malformed. */
  public Optional<SensorHeader> header() {
    return SensorHeader.FORMAT.tryDecode(body.toArray());
  }

  public Bytes hash() {
    return Hashes.sha256(LABEL, body.toArray());
  }

  /** Whether a certified sensor has signed it, for the stream that it is certified for. */
  public boolean isSignedBy(Identity sensor) {
    return header()
            .filter(
                each ->
                    each.stream().equals(sensor.name()) && each.sensor().equals(sensor.keys().id()))
            .isPresent()
        && sensor.keys().verify(LABEL, body, signature);
  }
}
