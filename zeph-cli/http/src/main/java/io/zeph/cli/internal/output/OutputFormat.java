package io.zeph.cli.internal.output;

import java.util.Locale;

/** The values of {@code --format}. */
public enum OutputFormat {
  TABLE,
  JSONL,
  CSV;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
