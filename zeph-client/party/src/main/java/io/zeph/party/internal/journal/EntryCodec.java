package io.zeph.party.internal.journal;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.Kdf;
import io.zeph.crypto.internal.Secret;
import io.zeph.party.internal.keys.AtRestCipher;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import java.io.ByteArrayOutputStream;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Turns a commit into encrypted records, and back. An entry is any number of parts and then its
 * header, which names the entry before it and each part by hash. Thread-safe.
 */
final class EntryCodec {
  private static final int PART_BYTES = Topics.MAX_MESSAGE_BYTES / 2;

  /** A value in the journal topic. */
  record Sealed(boolean header, Bytes envelope) {
    static final Format<Sealed> FORMAT = Format.of(FormatId.JOURNAL_RECORD, Sealed.class);
  }

  /**
   * @param number above its parent's, by more than one only after a broken chain
   * @param rest the end of the commit, and for most commits all of it
   */
  record Header(long number, ChainHead parent, List<Bytes> parts, Bytes rest) {
    static final Format<Header> FORMAT = Format.of(FormatId.JOURNAL_HEADER, Header.class);
  }

  /** An entry's records, in the order in which they are written. */
  record Entry(long number, List<Bytes> records) {
    ChainHead head() {
      return new ChainHead(number, hash(records.get(records.size() - 1).toArray()));
    }
  }

  private final String ledger;
  private final Secret headerKey;
  private final Secret partKey;

  EntryCodec(String ledger, Secret key) {
    this.ledger = ledger;
    byte[] id = Bytes.utf8(ledger).toArray();
    headerKey = Kdf.derive(key, "zeph/v1/journal-header", AtRestCipher.KEY_LENGTH, id);
    partKey = Kdf.derive(key, "zeph/v1/journal-part", AtRestCipher.KEY_LENGTH, id);
  }

  /** The ledger's id. */
  String ledger() {
    return ledger;
  }

  static Bytes hash(byte[] record) {
    return Hashes.sha256("zeph/v1/journal-record", record);
  }

  Entry seal(long number, ChainHead parent, Commit commit, SecureRandom random) {
    byte[] plain = Commit.FORMAT.encode(commit);
    List<Bytes> records = new ArrayList<>();
    List<Bytes> hashes = new ArrayList<>();
    int from = 0;
    for (; plain.length - from > PART_BYTES; from += PART_BYTES) {
      byte[] part = seal(false, Arrays.copyOfRange(plain, from, from + PART_BYTES), random);
      records.add(Bytes.wrap(part));
      hashes.add(hash(part));
    }
    Header header =
        new Header(
            number, parent, hashes, Bytes.wrap(Arrays.copyOfRange(plain, from, plain.length)));
    records.add(Bytes.wrap(seal(true, Header.FORMAT.encode(header), random)));
    return new Entry(number, records);
  }

  /** Takes any bytes. Empty unless they are a header that a holder of this ledger's key wrote. */
  Optional<Header> header(byte[] record) {
    return open(true, record).map(Header.FORMAT::decode);
  }

  /** Takes any bytes. Empty unless they are a part of one of this ledger's entries. */
  Optional<byte[]> part(byte[] record) {
    return open(false, record);
  }

  /** Empty if a part is lacking among the opened ones, which are by their record's hash. */
  static Optional<Commit> assemble(Header header, Map<Bytes, byte[]> parts) {
    ByteArrayOutputStream plain = new ByteArrayOutputStream();
    for (Bytes hash : header.parts()) {
      byte[] part = parts.get(hash);
      if (part == null) {
        return Optional.empty();
      }
      plain.writeBytes(part);
    }
    plain.writeBytes(header.rest().toArray());
    return Optional.of(Commit.FORMAT.decode(plain.toByteArray()));
  }

  private byte[] seal(boolean header, byte[] plain, SecureRandom random) {
    return Sealed.FORMAT.encode(
        new Sealed(
            header,
            Bytes.wrap(AtRestCipher.sealUnder(header ? headerKey : partKey, plain, random))));
  }

  private Optional<byte[]> open(boolean header, byte[] record) {
    return Sealed.FORMAT
        .tryDecode(record)
        .filter(found -> found.header() == header)
        .flatMap(
            found ->
                AtRestCipher.openUnder(header ? headerKey : partKey, found.envelope().toArray()));
  }
}
