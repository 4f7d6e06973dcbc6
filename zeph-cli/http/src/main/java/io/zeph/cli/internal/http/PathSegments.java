package io.zeph.cli.internal.http;

import io.zeph.shared.InvalidInputException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;

/**
 * Names as segments of a path. Browsers and proxies resolve {@code .} and {@code ..} even when they
 * are percent-encoded, so these two, after any number of tildes, are sent with one more tilde.
 */
final class PathSegments {
  private static final Pattern DOTS = Pattern.compile("~*\\.\\.?");

  private PathSegments() {}

  static String of(String name) {
    if (name.isEmpty()) {
      throw new InvalidInputException("a name cannot be empty");
    }
    return DOTS.matcher(name).matches()
        ? "~" + name
        : URLEncoder.encode(name, StandardCharsets.UTF_8).replace("+", "%20");
  }

  /** The name in a segment whose percent signs have been decoded. */
  static String nameIn(String segment) {
    return segment.startsWith("~") && DOTS.matcher(segment).matches()
        ? segment.substring(1)
        : segment;
  }
}
