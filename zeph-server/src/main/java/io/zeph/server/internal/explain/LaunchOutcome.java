package io.zeph.server.internal.explain;

import java.util.List;
import java.util.Locale;

/** What launching a query will do, from the worst to the best. Codes are stable. */
enum LaunchOutcome {
  REFUSED,
  /** It runs, but with today's streams no window is released. */
  WITHHELD,
  PARTLY_WITHHELD,
  /** Some windows depend on what only controllers know. */
  UNCERTAIN,
  /** Nothing that the service knows keeps a window back. */
  RELEASED,

  /** It is answered from another query's rows, and has what those have. */
  DERIVED;

  List<String> line() {
    return List.of("outcome", name().toLowerCase(Locale.ROOT));
  }
}
