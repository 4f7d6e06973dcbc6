package io.zeph.tests.simulation;

import java.security.SecureRandom;
import java.util.List;
import java.util.SplittableRandom;

/** A fast generator that is a function of its seed, also where the product wants a secure one. */
final class Dice extends SecureRandom {
  private static final long serialVersionUID = 1L;

  private final transient SplittableRandom source;

  Dice(long seed) {
    source = new SplittableRandom(seed);
  }

  @Override
  public void nextBytes(byte[] bytes) {
    source.nextBytes(bytes);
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
