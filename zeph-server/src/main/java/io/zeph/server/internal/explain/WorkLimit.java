package io.zeph.server.internal.explain;

/**
 * Bounds the time and memory of one request's forecasts, which grow with streams times earlier
 * launches. A unit is about the work of looking at one span of time.
 */
final class WorkLimit {
  private static final long MAX_UNITS = 20_000_000;

  /** The forecast cannot be finished. */
  static final class Exceeded extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private long left = MAX_UNITS;

  void spend(long units) {
    left -= units;
    if (left < 0) {
      throw new Exceeded();
    }
  }
}
