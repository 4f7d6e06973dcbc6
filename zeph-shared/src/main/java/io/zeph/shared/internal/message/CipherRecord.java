package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.Words;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The encrypted readings between two nodes of a stream's chain. Its tag is a GMAC under the epoch's
 * ingest key and the head's nonce.
 *
 * @param linkSeal the seal of a {@link Link} from the tail, if the head has another nonce prefix
 * @param values the epoch's columns, concatenated
 * @param payloads empty, or one sealed {@link RawEvents} for each raw attribute of the epoch
 * @param macs the homomorphic MACs: one for each column if the schema has integrity, and then one
 *     over all counts if the device proves them
 */
public record CipherRecord(
    String stream,
    int epoch,
    long chain,
    Mark tail,
    Mark head,
    @Nullable Bytes linkSeal,
    Words values,
    List<Bytes> payloads,
    List<Bytes> macs) {

  public static final Format<CipherRecord> FORMAT = Format.of(FormatId.RECORD, CipherRecord.class);

  /** Only for an epoch whose device proves counts. */
  public Bytes countMac() {
    return macs.get(macs.size() - 1);
  }

  public Optional<Link> link() {
    return Optional.ofNullable(linkSeal)
        .map(seal -> new Link(head.node().nonce().prefix(), tail.node(), seal));
  }
}
