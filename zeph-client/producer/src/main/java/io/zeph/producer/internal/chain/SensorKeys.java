package io.zeph.producer.internal.chain;

import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.proof.Program;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.schema.Schema;
import org.jspecify.annotations.Nullable;

/** A sensor's private keys, and the certificate that names their stream. */
public record SensorKeys(PrivateKeys keys, Identity certificate) {
  /** Tells this sensor's saved state from any other's. */
  public long id() {
    return keys.publicKeys().id().asBuffer().getLong();
  }

  /** Throws unless this sensor can sign for a stream, whose device has saved this state. */
  public void requireUsable(String stream, Schema schema, @Nullable SensorState saved) {
    if (!certificate.name().equals(stream)) {
      throw new InvalidInputException(
          "the sensor's certificate is for the stream %s, and the credentials are for %s"
              .formatted(certificate.name(), stream));
    }
    if (schema.functions().isEmpty()) {
      throw new InvalidInputException(
          "stream %s has nothing for a sensor to sign, since the schema in its credentials has no functions"
              .formatted(stream));
    }
    if (saved != null && saved.replaced().contains(id())) {
      throw new InvalidInputException(
          "this sensor key of stream %s was replaced by another, and cannot sign again"
              .formatted(stream));
    }
    if (!Program.isAvailable()) {
      throw new ZephException(
          "stream "
              + stream
              + " has a sensor, which needs Zeph's native library for this platform");
    }
  }
}
