package io.zeph.cli.internal.controller;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.cli.internal.http.ApiClient;
import io.zeph.cli.internal.http.DefaultPorts;
import io.zeph.cli.internal.http.EndpointOptions;
import io.zeph.cli.internal.terminal.Terminal;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The controller and the owner that a command is about. */
class OwnerTarget {
  @Parameters(index = "0", paramLabel = "OWNER", description = "The owner's id.")
  String owner = "";

  @Mixin EndpointOptions endpoint = new EndpointOptions();

  /** The same, and one of the owner's streams. */
  static final class OfStream extends OwnerTarget {
    @Parameters(index = "1", paramLabel = "STREAM", description = "The stream's id.")
    String stream = "";

    @Override
    String path(String template) {
      return ApiClient.path(template, owner, stream);
    }
  }

  String path(String template) {
    return ApiClient.path(template, owner);
  }

  JsonNode get(Terminal terminal, String template) {
    return send(terminal, "GET", template, null);
  }

  JsonNode send(Terminal terminal, String method, String template, @Nullable Object body) {
    return endpoint.connect(terminal, DefaultPorts.CONTROLLER).send(method, path(template), body);
  }
}
