package io.zeph.cli.internal.terminal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class ProgressTest {
  private final StringWriter text = new StringWriter();
  private final AtomicLong nanos = new AtomicLong();

  @Test
  void update_notOnATerminal_printsFewPlainLines() {
    Progress progress = new Progress(new PrintWriter(text), /* interactive= */ false, nanos::get);
    progress.step("Sorting");
    for (int second = 1; second <= 9; second++) {
      nanos.set(TimeUnit.SECONDS.toNanos(second));
      progress.update(1000L * second, 10_000);
    }
    assertThat(text.toString().lines())
        .containsExactly(
            "Sorting: 3,000 of 10,000 (30%), 3 s", "Sorting: 8,000 of 10,000 (80%), 8 s");
  }

  @Test
  void steps_thatEndSoon_showNothing() {
    Progress progress = new Progress(new PrintWriter(text), /* interactive= */ false, nanos::get);
    for (String step : List.of("Reading", "Sorting", "Sending")) {
      progress.step(step);
      nanos.addAndGet(TimeUnit.SECONDS.toNanos(2));
      progress.update(1, 2);
    }
    progress.close();
    assertThat(text.toString()).isEmpty();
  }

  @Test
  void note_onATerminal_erasesTheProgressLineFirst() {
    Progress progress = new Progress(new PrintWriter(text), /* interactive= */ true, nanos::get);
    progress.step("Sorting");
    nanos.set(TimeUnit.SECONDS.toNanos(1));
    // Nothing calls update, so the step has to show itself.
    await().until(() -> !text.toString().isEmpty());
    progress.note("careful");
    assertThat(text.toString()).startsWith("\r\033[KSorting\r\033[Kcareful");
  }
}
