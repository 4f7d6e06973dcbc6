package io.zeph.crypto.internal.identity;

import io.zeph.crypto.internal.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.bouncycastle.asn1.ASN1BitString;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;

/** The three parts of a certificate or a revocation list, with the content as it was received. */
@SuppressWarnings("ArrayRecordComponent") // Passed to a verifier, never compared.
record Signed(byte[] content, AlgorithmIdentifier algorithm, byte[] signature) {
  private static final int SEQUENCE = 0x30;
  private static final int BIT_STRING = 0x03;
  private static final int MAX_ALGORITHM_BYTES = 256;

  /** Reads only the outer frame, so its cost does not depend on what a stranger put inside. */
  static Signed split(Bytes der) throws IOException {
    ByteBuffer in = der.asBuffer();
    if (header(in, SEQUENCE) != in.remaining()) {
      throw new IOException("not one sequence");
    }
    byte[] content = element(in, SEQUENCE);
    byte[] algorithm = element(in, SEQUENCE);
    byte[] signature = element(in, BIT_STRING);
    if (in.hasRemaining() || algorithm.length > MAX_ALGORITHM_BYTES) {
      throw new IOException("not a signed object");
    }
    return new Signed(
        content,
        AlgorithmIdentifier.getInstance(algorithm),
        ASN1BitString.getInstance(signature).getOctets());
  }

  private static byte[] element(ByteBuffer in, int tag) throws IOException {
    int start = in.position();
    int length = header(in, tag);
    byte[] whole = new byte[in.position() - start + length];
    in.position(start).get(whole);
    return whole;
  }

  /** Passes a tag and a definite length, and returns the length. */
  private static int header(ByteBuffer in, int tag) throws IOException {
    int found = in.get();
    int first = Byte.toUnsignedInt(in.get());
    int following = first < 0x80 ? 0 : first - 0x80;
    long length = following == 0 ? first : 0;
    for (int i = 0; i < following; i++) {
      length = (length << Byte.SIZE) | Byte.toUnsignedInt(in.get());
    }
    if (found != tag || first == 0x80 || following > Integer.BYTES || length > in.remaining()) {
      throw new IOException("not DER");
    }
    return (int) length;
  }
}
