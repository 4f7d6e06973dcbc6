package io.zeph.crypto.internal;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.List;

/** SHA-256 over labelled, length-prefixed parts, so that no two uses can collide. */
public final class Hashes {
  // Finding an implementation takes longer than hashing a short message.
  private static final ThreadLocal<MessageDigest> SHA_256 =
      ThreadLocal.withInitial(Hashes::newSha256);

  private Hashes() {}

  public static Bytes sha256(String label, byte[]... parts) {
    return Bytes.wrap(SHA_256.get().digest(frame(label, parts)));
  }

  private static MessageDigest newSha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("this JDK has no SHA-256", e);
    }
  }

  /** Joins a label and parts, each behind its length as four big-endian bytes. */
  public static byte[] frame(String label, byte[]... parts) {
    byte[] name = label.getBytes(StandardCharsets.UTF_8);
    int length = Integer.BYTES + name.length;
    for (byte[] part : parts) {
      length += Integer.BYTES + part.length;
    }
    ByteBuffer framed = ByteBuffer.allocate(length).putInt(name.length).put(name);
    for (byte[] part : parts) {
      framed.putInt(part.length).put(part);
    }
    return framed.array();
  }

  /** The root of a binary tree over leaf hashes, in which an odd node moves up unchanged. */
  public static Bytes merkleRoot(List<Bytes> leaves) {
    if (leaves.isEmpty()) {
      return sha256("zeph/v1/merkle-empty");
    }
    List<Bytes> level = leaves;
    while (level.size() > 1) {
      List<Bytes> above = new ArrayList<>();
      for (int i = 0; i < level.size(); i += 2) {
        above.add(
            i + 1 == level.size()
                ? level.get(i)
                : sha256(
                    "zeph/v1/merkle-node", level.get(i).toArray(), level.get(i + 1).toArray()));
      }
      level = above;
    }
    return level.get(0);
  }
}
