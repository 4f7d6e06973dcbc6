package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.message.Routes;
import io.zeph.server.internal.runtime.Key;

/** Keys under which all that a launch has in a table lies together, and within it each group's. */
final class RouteKeys {
  private RouteKeys() {}

  static Key of(String route) {
    return before(Routes.launchOf(route)).and(Bytes.utf8(route));
  }

  static Key before(long launch) {
    return Key.of("").and(launch);
  }
}
