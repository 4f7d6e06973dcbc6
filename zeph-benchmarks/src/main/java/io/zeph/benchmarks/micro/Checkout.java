package io.zeph.benchmarks.micro;

import java.nio.file.Path;

/** The source tree, which {@code zeph-benchmarks/run} names in a system property. */
final class Checkout {
  private Checkout() {}

  static Path resolve(String path) {
    return Path.of(System.getProperty("zeph.root", ".."), path);
  }
}
