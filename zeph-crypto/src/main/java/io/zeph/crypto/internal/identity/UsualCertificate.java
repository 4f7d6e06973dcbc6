package io.zeph.crypto.internal.identity;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.engine.Backend;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * A party's certificate in exactly the layout that {@link Issuer} writes, which is read many times
 * faster than general X.509. It is no CA, may sign, and has no other critical extension. Whatever
 * differs in one byte of that layout is left to Bouncy Castle.
 *
 * @param issuer the issuer's name in DER
 */
record UsualCertificate(Identity identity, Bytes issuer, Signed signed) {
  private static final int INTEGER = 0x02;
  private static final int OCTET_STRING = 0x04;
  private static final int UTF8_STRING = 0x0c;
  private static final int UTC_TIME = 0x17;
  private static final int GENERALIZED_TIME = 0x18;
  private static final int SEQUENCE = 0x30;
  private static final int SET = 0x31;
  private static final int URI = 0x86;
  private static final int EXTENSIONS = 0xa3;
  private static final int KEY_ID_LENGTH = 20;

  private static final byte[] VERSION_3 = hex("a003020102");
  private static final byte[] ED25519 = hex("300506032b6570");
  private static final byte[] COMMON_NAME = hex("0603550403");
  private static final byte[] BEFORE_KEY = hex("302a300506032b6570032100");
  private static final byte[] NO_AUTHORITY = hex("300c0603551d130101ff04023000");
  private static final byte[] MAY_SIGN = hex("300e0603551d0f0101ff040403020780");
  private static final byte[] BEFORE_KEY_ID = hex("301f0603551d23041830168014");
  private static final byte[] ALTERNATIVE_NAMES = hex("0603551d11");
  private static final byte[] BEFORE_SIGNATURE = hex("034100");

  /** Null for any other layout, whether it is valid or not. */
  static @Nullable UsualCertificate read(Bytes der) {
    if (der.length() > Trust.MAX_CERTIFICATE_BYTES) {
      return null;
    }
    try {
      return parse(der);
    } catch (IllegalArgumentException | DateTimeException e) {
      return null;
    }
  }

  private static UsualCertificate parse(Bytes der) {
    DerReader whole = new DerReader(der.toArray()).last(SEQUENCE);
    DerReader content = whole.next(SEQUENCE);
    byte[] signature = whole.skip(ED25519).skip(BEFORE_SIGNATURE).rest(Backend.SIGNATURE_LENGTH);

    byte[] serial = content.skip(VERSION_3).next(INTEGER).rest();
    DerReader.require(serial.length > 0 && serial[0] > 0);
    DerReader issuer = content.skip(ED25519).next(SEQUENCE);
    commonName(issuer);
    DerReader validity = content.next(SEQUENCE);
    Instant notBefore = time(validity);
    Instant notAfter = time(validity);
    validity.rest(0);
    String name = commonName(content.next(SEQUENCE));
    byte[] signing = content.skip(BEFORE_KEY).take(PublicKeys.KEY_LENGTH);

    DerReader extensions = content.last(EXTENSIONS).last(SEQUENCE);
    extensions.skip(NO_AUTHORITY).skip(MAY_SIGN).skip(BEFORE_KEY_ID).take(KEY_ID_LENGTH);
    DerReader uris =
        extensions.last(SEQUENCE).skip(ALTERNATIVE_NAMES).last(OCTET_STRING).last(SEQUENCE);
    Role role = Role.withLabel(suffix(uris.next(URI), Subject.ROLE_URN));
    Bytes agreement = Bytes.fromHex(suffix(uris.last(URI), Subject.AGREEMENT_URN));

    PublicKeys keys = new PublicKeys(Bytes.wrap(signing), agreement);
    return new UsualCertificate(
        new Identity(role, name, keys, der, new BigInteger(serial), notBefore, notAfter),
        Bytes.wrap(issuer.encoded()),
        new Signed(content.encoded(), X509.ED25519, signature));
  }

  private static String commonName(DerReader name) {
    byte[] utf8 = name.last(SET).last(SEQUENCE).skip(COMMON_NAME).last(UTF8_STRING).rest();
    String text = new String(utf8, StandardCharsets.UTF_8);
    // The decoder puts this character in the place of malformed bytes.
    DerReader.require(!text.isEmpty() && text.indexOf(0xfffd) < 0);
    return text;
  }

  /** Years from 1950 to 2049 have two digits, and later ones four (RFC 5280, 4.1.2.5). */
  private static Instant time(DerReader validity) {
    boolean brief = validity.isAt(UTC_TIME);
    DerReader text = validity.next(brief ? UTC_TIME : GENERALIZED_TIME);
    int year = brief ? 1950 + (text.decimal(2) + 50) % 100 : text.decimal(4);
    LocalDateTime time =
        LocalDateTime.of(
            year,
            text.decimal(2),
            text.decimal(2),
            text.decimal(2),
            text.decimal(2),
            text.decimal(2));
    DerReader.require(text.rest(1)[0] == 'Z' && (brief || year >= 2050));
    return time.toInstant(ZoneOffset.UTC);
  }

  private static String suffix(DerReader uri, String prefix) {
    String text = new String(uri.rest(), StandardCharsets.ISO_8859_1);
    DerReader.require(text.startsWith(prefix));
    return text.substring(prefix.length());
  }

  private static byte[] hex(String digits) {
    return HexFormat.of().parseHex(digits);
  }
}
