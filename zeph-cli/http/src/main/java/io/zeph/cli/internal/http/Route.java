package io.zeph.cli.internal.http;

import java.util.function.Consumer;

/** One operation of an API. A path names its parameters in braces, as OpenAPI does. */
public record Route(String method, String path, Access access, Consumer<Call> handler) {
  public static Route get(String path, Access access, Consumer<Call> handler) {
    return new Route("GET", path, access, handler);
  }

  public static Route post(String path, Access access, Consumer<Call> handler) {
    return new Route("POST", path, access, handler);
  }

  public static Route put(String path, Access access, Consumer<Call> handler) {
    return new Route("PUT", path, access, handler);
  }

  public static Route delete(String path, Access access, Consumer<Call> handler) {
    return new Route("DELETE", path, access, handler);
  }
}
