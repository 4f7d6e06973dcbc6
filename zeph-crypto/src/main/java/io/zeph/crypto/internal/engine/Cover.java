package io.zeph.crypto.internal.engine;

import io.zeph.crypto.internal.Secret;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The subtrees that hold exactly one range of a key tree's leaves. Not thread-safe. */
public final class Cover {
  private final List<Subtree> shape;
  private final List<KeyTree> trees = new ArrayList<>();

  /** Throws {@link IllegalArgumentException} if the roots do not have the range's shape. */
  public Cover(long from, long until, List<byte[]> roots) {
    shape = Subtree.cover(from, until);
    if (roots.size() != shape.size()) {
      throw new IllegalArgumentException(
          "this range needs " + shape.size() + " keys, not " + roots.size());
    }
    Backend.Blocks aes = Engine.current().backend().blocks();
    for (int i = 0; i < shape.size(); i++) {
      if (roots.get(i).length != Backend.AES_KEY_LENGTH) {
        throw new IllegalArgumentException("key " + i + " of the cover is not 16 bytes long");
      }
      trees.add(new KeyTree(aes, roots.get(i), shape.get(i).height()));
    }
  }

  /** The roots of the cover of the leaves {@code [from, until)}, from left to right. */
  public static List<Secret> roots(KeyTree tree, long from, long until) {
    return Subtree.cover(from, until).stream()
        .map(subtree -> Secret.of(tree.ancestor(subtree.first(), subtree.height())))
        .toList();
  }

  /** Empty for a leaf outside the range. */
  public Optional<byte[]> key(long leaf, KeyPurpose purpose) {
    for (int i = 0; i < shape.size(); i++) {
      if (shape.get(i).contains(leaf)) {
        return Optional.of(trees.get(i).key(leaf, purpose));
      }
    }
    return Optional.empty();
  }
}
