package io.zeph.cli.internal.http;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.javalin.http.Context;
import io.javalin.http.HttpResponseException;
import io.zeph.cli.internal.oidc.OidcException;
import io.zeph.cli.internal.terminal.SafeText;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.PolicyRefusedException;
import io.zeph.shared.UnavailableException;
import io.zeph.shared.UnpublishedChangeException;
import io.zeph.shared.ZephException;
import java.nio.charset.StandardCharsets;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives every failure the same body, with a stable code. */
final class ErrorResponses {
  private static final Logger LOG = LoggerFactory.getLogger(ErrorResponses.class);
  private static final String JSON = "application/json";

  private ErrorResponses() {}

  static void answer(Exception thrown, Context context) {
    ApiException failure = classify(thrown);
    if (failure.code().status() == HttpStatus.UNAUTHORIZED_401) {
      context.header("WWW-Authenticate", "Bearer");
    }
    ObjectNode body = body(failure.code(), failure.getMessage());
    if (thrown instanceof UnpublishedChangeException) {
      body.put("stored", true);
    }
    context
        .status(failure.code().status())
        .contentType(JSON)
        .result(line(body).getBytes(StandardCharsets.UTF_8));
  }

  /** For what Jetty refuses before any route sees it, such as oversized headers. */
  static boolean answerEarly(Request request, Response response, Callback callback) {
    int status = response.getStatus();
    response.getHeaders().put(HttpHeader.CONTENT_TYPE, JSON);
    Content.Sink.write(
        response,
        true,
        line(body(ErrorCode.forStatus(status), HttpStatus.getMessage(status))),
        callback);
    return true;
  }

  private static ApiException classify(Exception thrown) {
    String message = String.valueOf(thrown.getMessage());
    if (thrown instanceof ApiException known) {
      return known;
    }
    if (thrown instanceof OidcException refusal) {
      return new ApiException(ErrorCode.valueOf(refusal.reason().name()), message);
    }
    if (thrown instanceof InvalidInputException) {
      return new ApiException(ErrorCode.INVALID_INPUT, message);
    }
    if (thrown instanceof PolicyRefusedException) {
      return new ApiException(ErrorCode.POLICY_REFUSED, message);
    }
    if (thrown instanceof HttpResponseException routing) {
      return new ApiException(ErrorCode.forStatus(routing.getStatus()), message);
    }
    if (thrown instanceof UnavailableException outage) {
      return new ApiException(ErrorCode.of(outage.reason()), message);
    }
    if (thrown instanceof ZephException) {
      LOG.warn("a request failed: {}", SafeText.of(message));
      return new ApiException(ErrorCode.UNAVAILABLE, message);
    }
    LOG.error("a request failed", thrown);
    return new ApiException(ErrorCode.INTERNAL_ERROR, "the daemon's log says what went wrong");
  }

  private static ObjectNode body(ErrorCode code, @Nullable String message) {
    return ApiJson.MAPPER.createObjectNode().put("code", code.code()).put("message", message);
  }

  private static String line(ObjectNode body) {
    return ApiJson.write(body) + "\n";
  }
}
