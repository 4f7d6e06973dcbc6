package io.zeph.server.internal.explain;

import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.plan.Windows;
import java.util.ArrayList;
import java.util.List;

/**
 * Simulates one period of one owner's budget. Queries pay for their windows as these end, and for
 * past windows at their launch. A query that cannot pay once gets no more in the period.
 */
final class BudgetPeriod {
  /** Far beyond any window, and far from overflow. */
  private static final long END_OF_TIME = 1L << 50;

  /** One query's windows in the period. */
  static final class Payer {
    final Spender spender;
    final List<Window> time = new ArrayList<>();

    /** Whether it may have spent less than is counted here. */
    final boolean doubtful;

    long paid;

    private Payer(Spender spender, Window period) {
      this.spender = spender;
      doubtful = spender.doubtful.stream().anyMatch(span -> Spans.common(span, period).isPresent());
      for (Window span : spender.time) {
        Spans.touched(spender.windows(), span, period).ifPresent(time::add);
      }
    }

    long wanted() {
      return dueBy(END_OF_TIME);
    }

    long paidMicros() {
      return paid * spender.epsilonMicros();
    }

    private long dueBy(long millis) {
      if (millis < spender.launch.launch()) {
        return 0;
      }
      Windows windows = spender.windows();
      Window ended = new Window(0, windows.at(millis).start());
      return time.stream()
          .flatMap(span -> Spans.common(span, ended).stream())
          .mapToLong(span -> Spans.count(windows, span))
          .sum();
    }
  }

  final Window period;
  final Payer own;

  /** Those of the other queries that have windows in the period. */
  final List<Payer> others;

  private final WorkLimit work;
  private long leftMicros;

  /** Takes the other queries in the order of their launches. */
  BudgetPeriod(
      long budgetMicros, Window period, Spender own, List<Spender> others, WorkLimit work) {
    this.work = work;
    others.forEach(other -> work.spend(1 + other.time.size()));
    this.period = period;
    this.own = new Payer(own, period);
    this.others =
        others.stream()
            .map(other -> new Payer(other, period))
            .filter(payer -> !payer.time.isEmpty())
            .toList();
    leftMicros = budgetMicros;
    List<Payer> paying = new ArrayList<>(this.others);
    paying.add(this.own);
    while (!paying.isEmpty()) {
      long last = lastAffordable(paying);
      paying.forEach(payer -> pay(payer, last));
      if (last == END_OF_TIME) {
        break;
      }
      paying.removeIf(payer -> !pay(payer, last + 1));
    }
  }

  boolean fallsShort() {
    return own.paid < own.wanted();
  }

  /** The new query's windows that the budget does not pay for. */
  Window unpaid() {
    Window all = own.time.get(0);
    return new Window(Spans.after(own.spender.windows(), all.start(), own.paid), all.end());
  }

  /** The latest time by which all can pay for what is due. */
  private long lastAffordable(List<Payer> paying) {
    long low = 0;
    long high = END_OF_TIME;
    while (low < high) {
      long middle = high - (high - low) / 2;
      if (isAffordable(paying, middle)) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  private boolean isAffordable(List<Payer> paying, long millis) {
    long left = leftMicros;
    for (Payer payer : paying) {
      work.spend(1 + payer.time.size());
      long due = Math.max(0, payer.dueBy(millis) - payer.paid);
      if (due > left / payer.spender.epsilonMicros()) {
        return false;
      }
      left -= due * payer.spender.epsilonMicros();
    }
    return true;
  }

  /** Returns whether all that is due was paid. */
  private boolean pay(Payer payer, long millis) {
    long due = Math.max(0, payer.dueBy(millis) - payer.paid);
    long windows = Math.min(due, leftMicros / payer.spender.epsilonMicros());
    payer.paid += windows;
    leftMicros -= windows * payer.spender.epsilonMicros();
    return windows == due;
  }
}
