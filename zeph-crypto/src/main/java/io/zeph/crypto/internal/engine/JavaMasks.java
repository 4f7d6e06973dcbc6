package io.zeph.crypto.internal.engine;

import io.zeph.crypto.internal.Nonce;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;

/** Epoch graphs and masks in pure Java. */
final class JavaMasks implements Backend.Masks {
  private static final byte[] EDGE_LABEL = "zeph/v1e".getBytes(StandardCharsets.US_ASCII);
  private static final byte[] GRAPH_LABEL = "zeph/v1g".getBytes(StandardCharsets.US_ASCII);
  private static final byte[] ZERO_NONCE = new byte[Nonce.LENGTH];
  private static final int DRAW_BITS = 128;
  private static final int CACHED_EPOCHS = 3;

  private final Aes aes = new Aes();
  private final byte[] pairKeys;
  private final int self;
  private final Deque<Epoch> epochs = new ArrayDeque<>();
  private boolean closed;

  JavaMasks(byte[] pairKeys, int self) {
    this.pairKeys = pairKeys.clone();
    this.self = self;
  }

  @Override
  public void add(long round, long window, int bits, byte[] setHash, long[] present, long[] sums) {
    if (closed) {
      throw new IllegalStateException("these keys are closed");
    }
    BitSet peers = BitSet.valueOf(present);
    peers.clear(self);
    if (bits > 0) {
      peers.and(neighbours(round, bits));
    }
    byte[] view =
        ByteBuffer.allocate(3 * Aes.BLOCK).put(EDGE_LABEL).putLong(window).put(setHash).array();
    for (int peer = peers.nextSetBit(0); peer >= 0; peer = peers.nextSetBit(peer + 1)) {
      byte[] edgeKey = aes.derive(pairKey(peer), view);
      aes.addKeystream(edgeKey, ZERO_NONCE, peer > self ? 1 : -1, sums, 0, sums.length);
    }
  }

  @Override
  public void close() {
    closed = true;
    Arrays.fill(pairKeys, (byte) 0);
    epochs.forEach(epoch -> Arrays.fill(epoch.draws, 0));
  }

  private BitSet neighbours(long round, int bits) {
    int roundsPerEpoch = (DRAW_BITS / bits) << bits;
    Epoch epoch = epoch(bits, round / roundsPerEpoch);
    int graph = (int) (round % roundsPerEpoch);
    int shift = (graph >>> bits) * bits;
    int mask = (1 << bits) - 1;
    BitSet neighbours = new BitSet();
    for (int peer = 0; peer < epoch.draws.length / 2; peer++) {
      if ((epoch.shifted(peer, shift) & mask) == (graph & mask)) {
        neighbours.set(peer);
      }
    }
    return neighbours;
  }

  private Epoch epoch(int bits, long number) {
    Epoch epoch =
        epochs.stream()
            .filter(cached -> cached.bits == bits && cached.number == number)
            .findFirst()
            .orElseGet(() -> draw(bits, number));
    epochs.remove(epoch);
    epochs.addFirst(epoch);
    if (epochs.size() > CACHED_EPOCHS) {
      Arrays.fill(epochs.removeLast().draws, 0);
    }
    return epoch;
  }

  private Epoch draw(int bits, long number) {
    byte[] input =
        ByteBuffer.allocate(Aes.BLOCK).put(GRAPH_LABEL).putLong(number).put(8, (byte) bits).array();
    long[] draws = new long[pairKeys.length / Long.BYTES];
    for (int peer = 0; peer < draws.length / 2; peer++) {
      byte[] draw = aes.derive(pairKey(peer), input);
      draws[2 * peer] = Aes.word(draw, 0);
      draws[2 * peer + 1] = Aes.word(draw, 1);
    }
    return new Epoch(bits, number, draws);
  }

  private byte[] pairKey(int peer) {
    return Arrays.copyOfRange(pairKeys, peer * Aes.BLOCK, (peer + 1) * Aes.BLOCK);
  }

  /** A 128-bit draw per peer, low word first. */
  private static final class Epoch {
    final int bits;
    final long number;
    final long[] draws;

    Epoch(int bits, long number, long[] draws) {
      this.bits = bits;
      this.number = number;
      this.draws = draws;
    }

    long shifted(int peer, int shift) {
      long low = draws[2 * peer];
      long high = draws[2 * peer + 1];
      if (shift >= Long.SIZE) {
        return high >>> (shift - Long.SIZE);
      }
      return shift == 0 ? low : (low >>> shift) | (high << (Long.SIZE - shift));
    }
  }
}
