package io.zeph.crypto.internal.proof;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;

/**
 * Owns an immutable object of the Rust library, and frees it when unreachable. It cannot be closed,
 * so calls need no lock, and a long proof holds up no other thread.
 */
final class SharedHandle {
  private static final Cleaner CLEANER = Cleaner.create();

  private final long address;

  SharedHandle(long address, LongConsumer free) {
    this.address = address;
    CLEANER.register(this, () -> free.accept(address));
  }

  <T> T call(LongFunction<T> body) {
    try {
      return body.apply(address);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  void run(LongConsumer body) {
    try {
      body.accept(address);
    } finally {
      Reference.reachabilityFence(this);
    }
  }
}
