package io.zeph.server.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import java.util.Map;
import java.util.TreeMap;

/** A route names one group of one launch in all its plans, and picks the group's coordinator. */
public final class Routes {
  private Routes() {}

  public static String of(long launch, Map<String, String> identity) {
    byte[][] values =
        new TreeMap<>(identity)
            .entrySet().stream()
                .map(each -> Hashes.frame(each.getKey(), Bytes.utf8(each.getValue()).toArray()))
                .toArray(byte[][]::new);
    return prefixOf(launch) + Hashes.sha256("zeph/v1/route", values).prefix(16).hex();
  }

  public static long launchOf(String route) {
    return Long.parseLong(route, 0, route.indexOf('/'), 10);
  }

  /** What all routes of a launch begin with. */
  public static String prefixOf(long launch) {
    return launch + "/";
  }

  /** Picks the coordinator that writes a derived query's rows. */
  public static String homeOf(long launch) {
    return prefixOf(launch);
  }

  /** What tells a group from the launch's others. */
  public static Bytes groupOf(String route) {
    return Bytes.utf8(route.substring(route.indexOf('/') + 1));
  }
}
