package io.zeph.controller.internal.move;

import io.zeph.controller.internal.owner.HostedOwner;
import io.zeph.controller.internal.owner.StreamTransfer;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.WeakKeyException;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import java.util.function.BiFunction;

/**
 * A {@link MovedOwner}, signed by the owner's old key and sealed to the new one. It shows nothing
 * else, so the old ledger can keep it after the owner has been erased.
 *
 * @param recipient the id of the new keys
 * @param sealed the signature, and then what it signs
 */
record MoveFile(Bytes recipient, Bytes sealed) {
  static final Format<MoveFile> FORMAT = Format.of(FormatId.MOVE_FILE, MoveFile.class);
  static final String SEAL_LABEL = "zeph/v1/owner-move-envelope";
  private static final String SIGNATURE_LABEL = "zeph/v1/owner-move";
  private static final String PREFIX = "zeph-owner:";
  private static final int SIGNATURE_LENGTH = 64;

  /** As text it then stays below 16 MiB, which a daemon takes. */
  private static final int MAX_BYTES = 12_000_000;

  /** A file's content, whose signature is still to be checked. */
  record Opened(Bytes recipient, Bytes signature, Bytes body) {
    MovedOwner owner() {
      return MovedOwner.FORMAT.decode(body.toArray(), MoveFile::unreadable);
    }

    boolean isSignedBy(PublicKeys keys) {
      return keys.verify(SIGNATURE_LABEL, signedBytes(recipient, body), signature);
    }
  }

  /** The signer takes a label and a message. */
  static MoveFile seal(
      MovedOwner moved,
      BiFunction<String, Bytes, Bytes> signer,
      PublicKeys recipient,
      SecureRandom random) {
    byte[] body = MovedOwner.FORMAT.encode(moved);
    // Nothing undoes an export, so no limit of the reader may stop the import.
    if (body.length > MAX_BYTES || MovedOwner.FORMAT.tryDecode(body).isEmpty()) {
      throw new InvalidInputException("the owner has too much to fit one file");
    }
    Bytes signature = signer.apply(SIGNATURE_LABEL, signedBytes(recipient.id(), Bytes.wrap(body)));
    byte[] plain =
        ByteBuffer.allocate(SIGNATURE_LENGTH + body.length)
            .put(signature.asBuffer())
            .put(body)
            .array();
    try {
      return new MoveFile(
          recipient.id(), recipient.seal(SEAL_LABEL, recipient.id(), plain, random));
    } catch (WeakKeyException e) {
      throw new InvalidInputException("nothing can be sealed to the new certificate's key");
    } finally {
      Arrays.fill(plain, (byte) 0);
      Arrays.fill(body, (byte) 0);
    }
  }

  static MoveFile parse(String text) {
    String line = text.strip();
    if (!line.startsWith(PREFIX)) {
      throw new InvalidInputException("an exported owner's file starts with " + PREFIX);
    }
    try {
      return FORMAT.decode(
          Base64.getUrlDecoder().decode(line.substring(PREFIX.length())), MoveFile::unreadable);
    } catch (IllegalArgumentException e) {
      throw unreadable("it is not Base64");
    }
  }

  String toText() {
    return PREFIX + Base64.getUrlEncoder().withoutPadding().encodeToString(FORMAT.encode(this));
  }

  Opened open(HostedOwner owner, StreamTransfer transfer) {
    byte[] plain =
        transfer
            .open(owner, SEAL_LABEL, recipient, sealed)
            .filter(opened -> opened.length > SIGNATURE_LENGTH)
            .orElseThrow(() -> unreadable("it is damaged or was altered"));
    return new Opened(
        recipient,
        Bytes.wrap(Arrays.copyOf(plain, SIGNATURE_LENGTH)),
        Bytes.wrap(Arrays.copyOfRange(plain, SIGNATURE_LENGTH, plain.length)));
  }

  /** It names the recipient, who could otherwise seal the same content to a further ledger. */
  private static Bytes signedBytes(Bytes recipient, Bytes body) {
    return Hashes.sha256(SIGNATURE_LABEL, recipient.toArray(), body.toArray());
  }

  private static InvalidInputException unreadable(String problem) {
    return new InvalidInputException("cannot read the owner's file: " + problem);
  }
}
