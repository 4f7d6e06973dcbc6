package io.zeph.tests.simulation;

import java.security.SecureRandom;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;

/** A fast generator that is a function of its seed, also where the product wants a secure one. */
final class Dice extends SecureRandom {
  private static final long serialVersionUID = 1L;

  private transient SplittableRandom source;

  Dice(long seed) {
    source = new SplittableRandom(seed);
  }

  @Override
  public void nextBytes(byte[] bytes) {
    source.nextBytes(bytes);
  }

  /** Work with the same name gets the same draws in every run, so that {@link Memo} knows it. */
  <T> T repeating(String name, Supplier<T> work) {
    SplittableRandom own = source;
    source = new SplittableRandom(name.hashCode());
    try {
      return work.get();
    } finally {
      source = own;
    }
  }

  boolean chance(double probability) {
    return source.nextDouble() < probability;
  }

  /** Both bounds are included. */
  long between(long least, long most) {
    return source.nextLong(least, most + 1);
  }

  int below(int bound) {
    return source.nextInt(bound);
  }

  <T> T pick(List<T> choices) {
    return choices.get(below(choices.size()));
  }
}
