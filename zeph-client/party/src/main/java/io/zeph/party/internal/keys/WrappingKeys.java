package io.zeph.party.internal.keys;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.Secret;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.LongFunction;

/**
 * A key for every id, any of which can be destroyed alone: a puncturable pseudorandom function on
 * the tree of Goldreich, Goldwasser and Micali. A copy made once also holds the keys of all later
 * ids, so it need not be backed up again for each new owner.
 */
public final class WrappingKeys {
  private static final int HEIGHT = 63;

  /** The key of the {@code 2^height} leaves from {@code first} on. */
  public record Node(long first, int height, Secret key) {
    boolean covers(long leaf) {
      return leaf >>> height == first >>> height;
    }

    /** The nodes for all its leaves but one. */
    List<Node> without(long leaf) {
      List<Node> rest = new ArrayList<>();
      for (Node at = this; at.height > 0; at = at.towards(leaf)) {
        rest.add(at.towards(~leaf));
      }
      return rest;
    }

    private Node towards(long leaf) {
      long half = leaf & (1L << (height - 1));
      byte[] side = {(byte) Long.signum(half)};
      return new Node(
          first | half,
          height - 1,
          Secret.of(Hashes.sha256("zeph/v1/wrap-tree", key.expose(), side).toArray()));
    }
  }

  private final NavigableMap<Long, Node> nodes = new TreeMap<>();
  private final int leastHeight;
  private final LongFunction<Optional<Node>> lower;

  WrappingKeys(Collection<Node> nodes) {
    this(nodes, 0, leaf -> Optional.empty());
  }

  /**
   * Holds no node below a height in memory.
   *
   * @param lower finds the node above a leaf among those others
   */
  WrappingKeys(Collection<Node> nodes, int leastHeight, LongFunction<Optional<Node>> lower) {
    this.leastHeight = leastHeight;
    this.lower = lower;
    nodes.forEach(this::hold);
  }

  public static WrappingKeys of(Secret key) {
    return new WrappingKeys(
        List.of(
            new Node(
                0, HEIGHT, Secret.of(Hashes.sha256("zeph/v1/wrap-root", key.expose()).toArray()))));
  }

  static long leafOf(String id) {
    return Hashes.sha256("zeph/v1/wrap-leaf", Bytes.utf8(id).toArray()).asBuffer().getLong() >>> 1;
  }

  /** Empty once it is destroyed. */
  public Optional<Secret> keyOf(String id) {
    long leaf = leafOf(id);
    return above(leaf)
        .or(() -> lower.apply(leaf))
        .map(
            node -> {
              Node at = node;
              while (at.height() > 0) {
                at = at.towards(leaf);
              }
              return at.key();
            });
  }

  public void destroy(String id) {
    long leaf = leafOf(id);
    above(leaf)
        .ifPresent(
            node -> {
              nodes.remove(node.first());
              node.without(leaf).forEach(this::hold);
            });
  }

  Collection<Node> nodes() {
    return nodes.values();
  }

  private void hold(Node node) {
    if (node.height() >= leastHeight) {
      nodes.put(node.first(), node);
    }
  }

  private Optional<Node> above(long leaf) {
    return Optional.ofNullable(nodes.floorEntry(leaf))
        .map(Map.Entry::getValue)
        .filter(node -> node.covers(leaf));
  }
}
