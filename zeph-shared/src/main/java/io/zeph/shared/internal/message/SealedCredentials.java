package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.text.Suggestions;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import java.util.function.BiFunction;

/**
 * {@link Credentials} that only one device can open. Anybody can seal to a public key, so the owner
 * signs them: otherwise whoever carries them could hand the device a master secret of its own.
 *
 * @param owner the owner's certificate in DER
 */
public record SealedCredentials(Bytes owner, Bytes sealed, Bytes signature) {
  public static final Format<SealedCredentials> FORMAT =
      Format.of(FormatId.SEALED_CREDENTIAL, SealedCredentials.class);

  static final String PREFIX = "zeph-sealed-credentials:";
  private static final String SEAL_LABEL = "zeph/v1/credentials-envelope";
  private static final String SIGNATURE_LABEL = "zeph/v1/credentials";

  /**
   * Seals and signs.
   *
   * @param signer the owner's, which takes a label and a message
   * @throws WeakKeyException if nothing can be sealed to the device's key
   */
  public static SealedCredentials seal(
      Credentials credentials,
      Identity owner,
      BiFunction<String, Bytes, Bytes> signer,
      PublicKeys device,
      SecureRandom random) {
    byte[] plain = credentials.toText().getBytes(StandardCharsets.UTF_8);
    Bytes sealed = device.seal(SEAL_LABEL, owner.keys().id(), plain, random);
    Arrays.fill(plain, (byte) 0);
    return new SealedCredentials(
        owner.certificate(), sealed, signer.apply(SIGNATURE_LABEL, sealed));
  }

  /**
   * Returns the text of the credentials. The certificate's dates do not count, since a device opens
   * the same line at every start, for years, and perhaps before its clock is set.
   */
  public String open(PrivateKeys device, Trust issuer, String ownerName) {
    Identity signer =
        issuer
            .signedByIssuer(owner)
            .filter(each -> each.role() == Role.OWNER)
            .filter(each -> each.keys().verify(SIGNATURE_LABEL, sealed, signature))
            .orElseThrow(() -> unreadable("no owner that this issuer certified has signed them"));
    if (!signer.name().equals(ownerName)) {
      throw unreadable(
          "they are from the owner %s, not %s"
              .formatted(Suggestions.quote(signer.name()), Suggestions.quote(ownerName)));
    }
    return new String(
        device
            .open(SEAL_LABEL, signer.keys().id(), sealed)
            .orElseThrow(() -> unreadable("they are sealed to another device's key")),
        StandardCharsets.UTF_8);
  }

  /** One line of text, which is no secret. */
  public String toText() {
    return PREFIX + Base64.getUrlEncoder().withoutPadding().encodeToString(FORMAT.encode(this));
  }

  public static SealedCredentials fromText(String text) {
    String line = text.strip();
    if (!line.startsWith(PREFIX)) {
      throw new InvalidInputException("sealed credentials must start with " + PREFIX);
    }
    try {
      return FORMAT.decode(
          Base64.getUrlDecoder().decode(line.substring(PREFIX.length())),
          SealedCredentials::unreadable);
    } catch (IllegalArgumentException e) {
      throw unreadable("they are not Base64");
    }
  }

  private static InvalidInputException unreadable(String problem) {
    return new InvalidInputException("cannot open the sealed credentials: " + problem);
  }
}
