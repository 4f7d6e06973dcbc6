package io.zeph.producer;

import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.message.SealedCredentials;
import io.zeph.shared.internal.text.KeyText;
import io.zeph.shared.internal.text.Names;
import java.security.SecureRandom;

/**
 * A device's own key, to which its controller seals credentials. Immutable.
 *
 * <pre>{@code
 * DeviceIdentity device = DeviceIdentity.parse(Files.readString(Path.of("device.key")));
 * ZephProducer producer = builder.open(device.unseal(sealed, issuerPem, "home-a"));
 * }</pre>
 */
public final class DeviceIdentity {
  private final PrivateKeys keys;

  private DeviceIdentity(PrivateKeys keys) {
    this.keys = keys;
  }

  /** Makes a new key. */
  public static DeviceIdentity generate() {
    return new DeviceIdentity(PrivateKeys.generate(new SecureRandom()));
  }

  /**
   * Reads what {@link #secretText} or {@code zeph key create} wrote.
   *
   * @throws InvalidInputException if it is no key
   */
  public static DeviceIdentity parse(String text) {
    return new DeviceIdentity(PrivateKeys.fromSeed(KeyText.parse("the device's key", text)));
  }

  /** The private key as one line of text, which must not leave the device. */
  public String secretText() {
    return KeyText.format(keys.seed());
  }

  /** A PKCS#10 request in PEM, for the issuer or the maker. A device is named after its stream. */
  public String certificateRequest(String stream) {
    return keys.certificateRequestPem(Role.DEVICE, Names.require("stream", stream));
  }

  /**
   * Opens sealed credentials, if this device's owner has signed them.
   *
   * @param issuerCertificate the deployment's issuer, in PEM
   * @param owner the name of the device's owner, which must not come from whoever brought the
   *     credentials
   * @return the secret line that {@link ProducerBuilder#open} and {@link ProducerGroup#open} take
   * @throws InvalidInputException if they are damaged, for another device, or from anybody else
   */
  public String unseal(String sealedCredentials, String issuerCertificate, String owner) {
    Trust issuer;
    try {
      issuer = Trust.of(Pem.decodeCertificate(issuerCertificate));
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException("cannot use the issuer's certificate: " + e.getMessage());
    }
    return SealedCredentials.fromText(sealedCredentials).open(keys, issuer, owner);
  }
}
