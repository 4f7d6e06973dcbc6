package io.zeph.crypto.internal.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.bouncycastle.util.Pack.intToBigEndian;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hmac;
import io.zeph.crypto.internal.Kdf;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Secret;
import java.nio.ByteBuffer;
import java.security.MessageDigest;

/**
 * Authenticates what a producer tells its controller through an untrusted server: the seals on
 * borders, and the links across restarts. Thread-safe.
 */
public final class StreamAuth {
  public static final int TAG_LENGTH = Hmac.TAG_LENGTH;

  private static final int KEY_LENGTH = 32;

  private final Secret root;
  private final Hmac seals;

  private StreamAuth(Secret root) {
    this.root = root;
    this.seals = new Hmac(subkey("zeph/v1/seal"));
  }

  public static StreamAuth create(Secret master, String streamId, int epoch) {
    return new StreamAuth(
        Kdf.derive(
            master,
            "zeph/v1/stream-auth",
            KEY_LENGTH,
            streamId.getBytes(UTF_8),
            intToBigEndian(epoch)));
  }

  /** Vouches for a border node, and for the count of ticks in which the stream took part. */
  public Bytes seal(long chain, Node border, long live) {
    if (border.inner()) {
      throw new IllegalArgumentException("only border nodes are sealed");
    }
    return Bytes.of(tag(seals, chain, border, live));
  }

  public boolean verifySeal(long chain, Node border, long live, Bytes seal) {
    return sealChecker().verify(chain, border, live, seal);
  }

  SealChecker sealChecker() {
    return new SealChecker(seals);
  }

  /** Vouches that the nonces with {@code newPrefix} continue from {@code resumedFrom}. */
  public Bytes link(long chain, long newPrefix, Node resumedFrom) {
    return Bytes.of(tag(linkKey(), chain, resumedFrom, newPrefix));
  }

  public boolean verifyLink(long chain, long newPrefix, Node resumedFrom, Bytes link) {
    return MessageDigest.isEqual(tag(linkKey(), chain, resumedFrom, newPrefix), link.toArray());
  }

  /** The key of record MACs. The transformer may know it, as it opens nothing else. */
  public Secret ingestKey() {
    return subkey("zeph/v1/ingest");
  }

  /** The secret of a two-server device's key. Its light server learns it, and no other. */
  public Secret reportSecret() {
    return subkey("zeph/v1/report-secret");
  }

  /** A further 32-byte secret of this stream and epoch. No label yields a key of this class. */
  public Secret derive(String label, byte[]... context) {
    return Kdf.derive(subkey("zeph/v1/stream-derived"), label, KEY_LENGTH, context);
  }

  /** Links are rare, so their key is not kept. */
  private Hmac linkKey() {
    return new Hmac(subkey("zeph/v1/link"));
  }

  private Secret subkey(String label) {
    return Kdf.derive(root, label, KEY_LENGTH);
  }

  static byte[] tag(Hmac key, long chain, Node node, long claim) {
    ByteBuffer message =
        ByteBuffer.allocate(37)
            .putLong(chain)
            .putLong(node.tick())
            .put((byte) (node.inner() ? 1 : 0))
            .putLong(node.nonce().prefix())
            .putInt(node.nonce().counter())
            .putLong(claim);
    return key.tag(message.array(), message.position());
  }
}
