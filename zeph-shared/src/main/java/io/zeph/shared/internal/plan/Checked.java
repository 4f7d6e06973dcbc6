package io.zeph.shared.internal.plan;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The outcome of a check: a value, or the reason for refusing. */
public record Checked<T>(@Nullable T accepted, @Nullable Refusal refused) {
  public static <T> Checked<T> accept(T value) {
    return new Checked<>(value, null);
  }

  public static <T> Checked<T> refuse(Refusal refusal) {
    return new Checked<>(null, refusal);
  }

  public boolean isRefused() {
    return refused != null;
  }

  public T value() {
    return Objects.requireNonNull(accepted, () -> "refused: " + refused);
  }

  public Refusal refusal() {
    return Objects.requireNonNull(refused, "not refused");
  }
}
