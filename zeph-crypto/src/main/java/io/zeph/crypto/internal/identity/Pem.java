package io.zeph.crypto.internal.identity;

import io.zeph.crypto.internal.Bytes;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.bouncycastle.util.encoders.DecoderException;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemReader;
import org.bouncycastle.util.io.pem.PemWriter;

/**
 * Converts between DER and PEM. Decoding takes the first block of the right type, and throws {@link
 * IllegalArgumentException} if there is none.
 */
public final class Pem {
  static final String REQUEST = "CERTIFICATE REQUEST";
  static final String PRIVATE_KEY = "PRIVATE KEY";

  private static final String CERTIFICATE = "CERTIFICATE";
  private static final String CRL = "X509 CRL";

  private Pem() {}

  public static String encodeCertificate(Bytes der) {
    return encode(CERTIFICATE, der);
  }

  public static Bytes decodeCertificate(String pem) {
    return decode(CERTIFICATE, pem);
  }

  /** Every certificate in the text, of which there must be one. */
  public static List<Bytes> decodeCertificates(String pem) {
    return decode(CERTIFICATE, pem, Integer.MAX_VALUE);
  }

  public static Bytes decodeRequest(String pem) {
    return decode(REQUEST, pem);
  }

  public static String encodeCrl(Bytes der) {
    return encode(CRL, der);
  }

  /** Every CRL in the text, of which there must be one. */
  public static List<Bytes> decodeCrls(String pem) {
    return decode(CRL, pem, Integer.MAX_VALUE);
  }

  static String encode(String type, Bytes der) {
    StringWriter text = new StringWriter();
    try (PemWriter writer = new PemWriter(text)) {
      writer.writeObject(new PemObject(type, der.toArray()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  static Bytes decode(String type, String pem) {
    return decode(type, pem, 1).get(0);
  }

  private static List<Bytes> decode(String type, String pem, int most) {
    List<Bytes> found = new ArrayList<>();
    try (PemReader reader = new PemReader(new StringReader(pem))) {
      for (PemObject block = reader.readPemObject();
          block != null;
          block = found.size() < most ? reader.readPemObject() : null) {
        if (block.getType().equals(type)) {
          found.add(Bytes.of(block.getContent()));
        }
      }
    } catch (IOException | DecoderException e) {
      throw new IllegalArgumentException("the PEM text is malformed", e);
    }
    if (found.isEmpty()) {
      throw new IllegalArgumentException("the text has no block -----BEGIN " + type + "-----");
    }
    return found;
  }
}
