package io.zeph.cli.internal.broker;

import io.zeph.shared.InvalidInputException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The broker's listeners, each with a definite port. */
final class Listeners {
  static final String PLAINTEXT = "PLAINTEXT";
  static final String CONTROLLER = "CONTROLLER";

  private static final String LOOPBACK = "127.0.0.1";
  private static final Pattern LISTENER = Pattern.compile("(\\w+)://(.+):(\\d{1,5})");

  private final Map<String, String> addresses = new LinkedHashMap<>();

  private Listeners() {}

  /** Reads Kafka's {@code listeners} setting, adds the two it needs, and replaces port 0. */
  static Listeners resolve(String setting) throws IOException {
    Listeners listeners = new Listeners();
    String all =
        "%s,%s://%s:0,%s://%s:0".formatted(setting, PLAINTEXT, LOOPBACK, CONTROLLER, LOOPBACK);
    // The probes stay open until the end, or two listeners could draw the same port.
    List<ServerSocket> probes = new ArrayList<>();
    try {
      for (String listener : all.split(",", -1)) {
        if (!listener.isBlank()) {
          listeners.add(listener.strip(), probes);
        }
      }
    } finally {
      for (ServerSocket probe : probes) {
        probe.close();
      }
    }
    return listeners;
  }

  private void add(String listener, List<ServerSocket> probes) throws IOException {
    Matcher parts = LISTENER.matcher(listener);
    if (!parts.matches()) {
      throw new InvalidInputException("listener '" + listener + "' is not NAME://HOST:PORT");
    }
    if (addresses.containsKey(parts.group(1))) {
      return;
    }
    String host = parts.group(2);
    try {
      ServerSocket probe =
          new ServerSocket(Integer.parseInt(parts.group(3)), 1, InetAddress.getByName(host));
      probes.add(probe);
      addresses.put(parts.group(1), host + ":" + probe.getLocalPort());
    } catch (IOException | IllegalArgumentException e) {
      throw new IOException("cannot listen on " + listener + ": " + e.getMessage());
    }
  }

  String address(String name) {
    String address = addresses.get(name);
    if (address == null) {
      throw new IllegalArgumentException("no listener is named " + name);
    }
    return address;
  }

  String setting() {
    return addresses.keySet().stream()
        .map(name -> name + "://" + address(name))
        .collect(Collectors.joining(","));
  }
}
