package io.zeph.cli.internal.http;

import io.javalin.http.Context;

/** What every answer tells a browser: run only this daemon's files, and show them to no other. */
final class SecurityHeaders {
  /** Trusted Types without a policy leave a page no way to turn text into markup. */
  private static final String CONTENT_POLICY =
      String.join(
          "; ",
          "default-src 'none'",
          "script-src 'self'",
          "style-src 'self'",
          "img-src 'self'",
          "connect-src 'self'",
          "base-uri 'none'",
          "form-action 'none'",
          "frame-ancestors 'none'",
          "require-trusted-types-for 'script'",
          "trusted-types 'none'");

  private SecurityHeaders() {}

  static void add(Context context) {
    context
        .header("Cache-Control", "no-store")
        .header("Content-Security-Policy", CONTENT_POLICY)
        .header("Cross-Origin-Opener-Policy", "same-origin")
        .header("Cross-Origin-Resource-Policy", "same-origin")
        .header("Referrer-Policy", "no-referrer")
        .header("X-Content-Type-Options", "nosniff");
  }
}
