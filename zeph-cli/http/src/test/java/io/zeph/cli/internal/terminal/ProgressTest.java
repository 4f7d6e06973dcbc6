package io.zeph.cli.internal.terminal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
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
    for (int second = 1; second <= 6; second++) {
      nanos.set(TimeUnit.SECONDS.toNanos(second));
      progress.update(1000L * second, 10_000);
    }
    assertThat(text.toString().lines())
        .containsExactly("Sorting", "Sorting: 5,000 of 10,000 (50%)");
  }

  @Test
  void note_onATerminal_erasesTheProgressLineFirst() {
    Progress progress = new Progress(new PrintWriter(text), /* interactive= */ true, nanos::get);
    progress.step("Sorting");
    progress.note("careful");
    assertThat(text.toString()).startsWith("\r\033[KSorting\r\033[Kcareful");
  }
}
