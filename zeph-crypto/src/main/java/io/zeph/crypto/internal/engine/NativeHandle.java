package io.zeph.crypto.internal.engine;

import java.lang.ref.Cleaner;
import java.util.function.LongConsumer;

/**
 * Owns an object of the Rust library, and frees it once: when closed or when unreachable.
 *
 * <p>Subclasses use the address only in synchronized methods. The lock keeps out other calls and
 * {@link #close}, and keeps this object reachable until the call returns (JLS 12.6.1).
 */
public abstract class NativeHandle {
  private static final Cleaner CLEANER = Cleaner.create();

  private final Cleaner.Cleanable cleanable;
  private long address;

  protected NativeHandle(long address, LongConsumer free) {
    this.address = address;
    this.cleanable = CLEANER.register(this, () -> free.accept(address));
  }

  protected final long address() {
    if (address == 0) {
      throw new IllegalStateException("these keys are closed");
    }
    return address;
  }

  public final synchronized void close() {
    address = 0;
    cleanable.clean();
  }
}
