package io.zeph.crypto.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.crypto.internal.Nonce;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;

@DisabledIfSystemProperty(named = "native.skip", matches = "true")
class NativeBoundaryTest {
  private static final Nonce NONCE = new Nonce(1, 2);
  private static final PadId FIRST = new PadId(1, KeyPurpose.OPEN, NONCE);
  private static final PadId SECOND = new PadId(2, KeyPurpose.OPEN, NONCE);

  private final Backend rust = NativeBackend.load();

  @Test
  void create_badArguments_throws() {
    assertRefused(() -> rust.pads(new byte[17], new int[] {1}));
    assertRefused(() -> rust.pads(new byte[32], new int[] {1}));
    assertRefused(() -> rust.pads(new byte[16], new int[] {-1}));
    assertRefused(() -> rust.pads(new byte[16], new int[] {Integer.MAX_VALUE}));
    assertRefused(() -> rust.masks(new byte[32], 2));
    assertRefused(() -> rust.masks(new byte[32], -1));
    assertRefused(() -> rust.agree(new byte[31], new byte[32]));
    assertRefused(() -> rust.agree(new byte[32], new byte[33]));
    assertRefused(() -> rust.gmac(new byte[15]).tag(NONCE, new byte[4], 4));
    assertRefused(() -> rust.gmac(new byte[16]).tag(NONCE, new byte[4], 5));
    assertRefused(() -> rust.gmac(new byte[16]).tag(NONCE, new byte[4], -1));
  }

  @Test
  void apply_badArguments_throwsAndLeavesTheValues() {
    long[] values = {7, 8};
    try (Backend.Pads pads = rust.pads(new byte[16], new int[] {2})) {
      assertRefused(() -> pads.apply(FIRST, SECOND, false, new long[3]));
      assertRefused(
          () -> pads.apply(FIRST, new PadId(1L << 48, KeyPurpose.OPEN, NONCE), false, values));
      assertRefused(() -> pads.apply(FIRST, new PadId(-1, KeyPurpose.OPEN, NONCE), false, values));
      assertRefused(
          () -> pads.apply(FIRST, new PadId(2, KeyPurpose.PAYLOAD, NONCE), false, values));
    }
    try (Backend.Masks masks = rust.masks(new byte[32], 0)) {
      long[] both = {3};
      assertRefused(() -> masks.add(-1, 0, 0, new byte[32], both, values));
      assertRefused(() -> masks.add(0, 0, 17, new byte[32], both, values));
      assertRefused(() -> masks.add(0, 0, -1, new byte[32], both, values));
      assertRefused(() -> masks.add(0, 0, 0, new byte[31], both, values));
    }
    assertThat(values).containsExactly(7, 8);
  }

  @Test
  void blocks_badArguments_throw() {
    assertRefused(() -> rust.blocks().descend(new byte[32], 2, 0));
    assertRefused(() -> rust.blocks().descend(new byte[31], 1, 0));
    assertRefused(() -> rust.blocks().derive(new byte[15], new byte[16]));
    assertRefused(
        () -> rust.blocks().addKeystream(new byte[16], new byte[11], 1, new long[1], 0, 1));
  }

  @Test
  void call_nullHandle_throws() {
    assertRefused(() -> NativeCalls.padsFree(0));
    assertRefused(() -> NativeCalls.masksFree(0));
    assertRefused(() -> NativeCalls.masksAdd(0, 0, 0, 0, new byte[32], new long[1], new long[1]));
  }

  @Test
  void call_nullArray_throws() {
    assertThatThrownBy(() -> rust.pads(null, new int[1])).hasMessageContaining("Null pointer");
    assertThatThrownBy(() -> rust.agree(new byte[32], null)).hasMessageContaining("Null pointer");
    assertThatThrownBy(() -> rust.gmac(new byte[16]).tag(NONCE, null, 0))
        .hasMessageContaining("Null pointer");
  }

  @Test
  void close_fromManyThreads_freesOnce() {
    AtomicInteger frees = new AtomicInteger();
    NativeHandle handle = new NativeHandle(42, address -> frees.incrementAndGet()) {};
    IntStream.range(0, 100).parallel().forEach(i -> handle.close());
    assertThat(frees).hasValue(1);
    assertThatThrownBy(handle::address).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void close_duringCalls_endsThemWithAnException() throws InterruptedException {
    Backend.Pads pads = rust.pads(new byte[16], new int[] {50_000});
    CountDownLatch running = new CountDownLatch(1);
    CompletableFuture<Void> calls =
        CompletableFuture.runAsync(
            () -> {
              while (true) {
                running.countDown();
                pads.apply(FIRST, SECOND, false, new long[50_000]);
              }
            });
    running.await();
    pads.close();
    pads.close();
    assertThatThrownBy(calls::join).hasRootCauseMessage("these keys are closed");
  }

  private static void assertRefused(ThrowingCallable call) {
    assertThatThrownBy(call).isInstanceOf(IllegalArgumentException.class);
  }
}
