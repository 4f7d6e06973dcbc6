package io.zeph.crypto.internal.engine;

import io.zeph.crypto.internal.Nonce;

/** The work that exists in both Java and Rust. Callers have checked the protocol's rules. */
public interface Backend {
  int AES_KEY_LENGTH = 16;
  int X25519_LENGTH = 32;
  int SIGNATURE_LENGTH = 64;

  /** Takes one root key per column, joined. Keeps no reference to the arrays. */
  Pads pads(byte[] roots, int[] widths);

  /**
   * Adds {@code K(open) - K(close)} to the values, with no state but the caller's.
   *
   * @param trees each column's root, and then each one's node at {@code height} above {@code leaf}.
   *     The nodes are left above the closing leaf.
   * @param leaf negative if the nodes are not derived yet
   */
  void addToken(
      byte[] trees, int height, long leaf, int[] widths, PadId open, PadId close, long[] values);

  /** Takes one pair key per controller, joined. The key at {@code self} is never used. */
  Masks masks(byte[] pairKeys, int self);

  /** The public key of an Ed25519 private key. */
  byte[] signingKey(byte[] privateKey);

  byte[] sign(byte[] privateKey, byte[] message);

  /** Ed25519 with the cofactor. Keys of small order and encodings that are not canonical fail. */
  boolean verify(byte[] publicKey, byte[] message, byte[] signature);

  /** The public key of an X25519 private key. */
  byte[] agreementKey(byte[] privateKey);

  /** X25519 with each of the joined public keys. A low-order key gives 32 zero bytes. */
  byte[] agree(byte[] privateKey, byte[] publicKeys);

  Gmac gmac(byte[] key);

  Blocks blocks();

  /** AES-128 under a new key each time, as a key derivation and as a keystream. Not thread-safe. */
  interface Blocks {
    /** CBC-MAC of whole blocks, which for one block is plain AES. */
    byte[] derive(byte[] key, byte[] blocks);

    /** Derives a path's keys below a height, on the way to a leaf. Height h starts at byte 16 h. */
    void descend(byte[] path, int height, long leaf);

    /** Adds {@code sign} times the keystream's words to {@code values[offset, offset + count)}. */
    void addKeystream(byte[] key, byte[] nonce, long sign, long[] values, int offset, int count);
  }

  /** The keystreams of one stream's columns. */
  interface Pads extends AutoCloseable {
    /** Adds {@code K(to) - K(from)} to the values, or subtracts it. */
    void apply(PadId from, PadId to, boolean subtract, long[] values);

    @Override
    void close();
  }

  /** One controller's edges in one plan. */
  interface Masks extends AutoCloseable {
    /** Adds the masks shared with later controllers, and subtracts those with earlier ones. */
    void add(long round, long window, int bits, byte[] setHash, long[] present, long[] values);

    @Override
    void close();
  }

  /** AES-128-GMAC under one key. */
  interface Gmac {
    byte[] tag(Nonce nonce, byte[] data, int length);
  }
}
