package io.zeph.producer;

import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.producer.internal.chain.SensorKeys;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.text.KeyText;

/**
 * The key and certificate with which a device signs its readings for proved functions. Whoever has
 * the key can make readings up, so it must never reach the stream's owner or controller.
 *
 * @see ProducerBuilder#open(String, SensorIdentity)
 */
public final class SensorIdentity {
  private final SensorKeys keys;

  private SensorIdentity(SensorKeys keys) {
    this.keys = keys;
  }

  /**
   * Reads both from their text.
   *
   * @param key the line that {@code zeph key create} wrote
   * @param certificate in PEM, with the role {@code sensor} and the stream's id as its name
   * @throws InvalidInputException if either is damaged, or the certificate has another role or key
   */
  public static SensorIdentity of(String key, String certificate) {
    PrivateKeys keys = PrivateKeys.fromSeed(KeyText.parse("the sensor's key", key));
    Identity identity;
    try {
      identity = Trust.parseUnverified(Pem.decodeCertificate(certificate));
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException("cannot read the sensor's certificate: " + e.getMessage());
    }
    if (identity.role() != Role.SENSOR) {
      throw new InvalidInputException(
          "the sensor's certificate has the role " + identity.role().label() + ", not sensor");
    }
    if (!identity.keys().equals(keys.publicKeys())) {
      throw new InvalidInputException("the sensor's certificate is for another key");
    }
    return new SensorIdentity(new SensorKeys(keys, identity));
  }

  SensorKeys keys() {
    return keys;
  }
}
