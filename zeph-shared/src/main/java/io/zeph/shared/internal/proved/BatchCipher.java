package io.zeph.shared.internal.proved;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.Kdf;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.auth.Box;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.proof.Commitments;
import io.zeph.crypto.internal.stream.StreamAuth;
import io.zeph.shared.internal.message.SealedBatch;
import io.zeph.shared.internal.message.SensorHeader;
import io.zeph.shared.internal.message.SignedHeader;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Commits to a batch's readings and encrypts them, for a sensor, and opens them for its controller.
 * Blindings are derived, so no randomness can fail. They depend on the readings too: if a restored
 * sensor used one blinding for other readings, the two commitments would show their difference.
 */
public final class BatchCipher {
  private final StreamAuth auth;

  /** One attribute's readings in a batch, with 0 for a tick without one. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or printed.
  public record Opening(long[] readings, Secret blinding) {}

  public BatchCipher(StreamAuth auth) {
    this.auth = auth;
  }

  /**
   * Fills in a header's commitments, and signs it.
   *
   * @param readings for each of its parts, one for each tick
   */
  public SealedBatch seal(SensorHeader terms, long[][] readings, PrivateKeys sensor) {
    Bytes digest = terms.digestWithoutCommitments();
    ByteBuffer plain = ByteBuffer.allocate(readings.length * terms.ticks() * Long.BYTES);
    LongBuffer numbers = plain.asLongBuffer();
    Arrays.stream(readings).forEach(numbers::put);
    List<Bytes> commitments =
        IntStream.range(0, readings.length)
            .mapToObj(
                part -> Commitments.commit(readings[part], blinding(digest, plain.array(), part)))
            .toList();
    SignedHeader signed = SignedHeader.sign(terms.withCommitments(commitments), sensor);
    Bytes sealed = box(signed).seal(plain.array());
    Arrays.fill(plain.array(), (byte) 0);
    return new SealedBatch(signed, sealed);
  }

  /**
   * The opening of each of a header's parts. Empty unless this stream's device sealed these
   * readings with this header, so a server can change neither.
   */
  public Optional<List<Opening>> open(SealedBatch batch) {
    SensorHeader header = batch.signed().header().orElse(null);
    byte[] plain = box(batch.signed()).open(batch.readings()).orElse(null);
    if (header == null
        || plain == null
        || plain.length != header.parts().size() * header.ticks() * Long.BYTES) {
      return Optional.empty();
    }
    Bytes digest = header.digestWithoutCommitments();
    LongBuffer numbers = ByteBuffer.wrap(plain).asLongBuffer();
    List<Opening> openings = new ArrayList<>();
    for (int part = 0; part < header.parts().size(); part++) {
      long[] readings = new long[header.ticks()];
      numbers.get(readings);
      openings.add(new Opening(readings, blinding(digest, plain, part)));
    }
    Arrays.fill(plain, (byte) 0);
    return Optional.of(openings);
  }

  private Box box(SignedHeader signed) {
    return new Box(auth.derive("zeph/v2/sensor-readings", signed.hash().toArray()));
  }

  private Secret blinding(Bytes digest, byte[] readings, int part) {
    String label = "zeph/v2/sensor-blinding";
    Secret ofBatch = auth.derive(label, digest.toArray(), Hashes.sha256(label, readings).toArray());
    return Kdf.derive(ofBatch, label, Commitments.BLINDING_LENGTH, new byte[] {(byte) part});
  }
}
