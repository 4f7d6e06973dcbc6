package io.zeph.cli.internal.http;

import io.javalin.http.Context;
import io.zeph.shared.internal.text.Suggestions;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.Optional;

/** A request that has passed its route's access check, and its response. */
public final class Call {
  private final Context context;
  private final Authenticator authenticator;
  private final Caller caller;
  private final int maxBodyBytes;

  Call(Context context, Authenticator authenticator, Caller caller, int maxBodyBytes) {
    this.context = context;
    this.authenticator = authenticator;
    this.caller = caller;
    this.maxBodyBytes = maxBodyBytes;
  }

  public Caller caller() {
    return caller;
  }

  public String path(String parameter) {
    return PathSegments.nameIn(context.pathParam(parameter));
  }

  /** The failure for a path parameter that names nothing. */
  public ApiException notFound(String parameter) {
    return new ApiException(
        ErrorCode.NOT_FOUND, "there is no " + parameter + " " + Suggestions.quote(path(parameter)));
  }

  public Optional<String> query(String parameter) {
    return Optional.ofNullable(context.queryParam(parameter));
  }

  /** A query parameter from 1 to {@code max}. */
  public int count(String parameter, int fallback, int max) {
    String text = query(parameter).orElse(Integer.toString(fallback));
    int count = text.matches("[0-9]{1,9}") ? Integer.parseInt(text) : 0;
    if (count < 1 || count > max) {
      throw new ApiException(
          ErrorCode.MALFORMED_REQUEST, parameter + " must be a whole number from 1 to " + max);
    }
    return count;
  }

  public <T> T body(Class<T> type) {
    return body(type, maxBodyBytes);
  }

  /** For a route that has a limit of its own. */
  public <T> T body(Class<T> type, int maxBytes) {
    try {
      return ApiJson.read(bodyText(maxBytes), type);
    } catch (IllegalArgumentException e) {
      throw new ApiException(ErrorCode.MALFORMED_REQUEST, String.valueOf(e.getMessage()));
    }
  }

  public void header(String name, String value) {
    context.header(name, value);
  }

  public void reply(Object value) {
    reply(200, value);
  }

  public void reply(int status, Object value) {
    context.status(status);
    replyText("application/json", ApiJson.write(value) + "\n");
  }

  public void replyText(String contentType, String text) {
    context.contentType(contentType).result(text.getBytes(StandardCharsets.UTF_8));
  }

  /** Sends and closes the stream once the handler has returned. */
  public void replyStream(String contentType, InputStream content) {
    context.contentType(contentType).result(content);
  }

  /** A way to have the provider vouch for something. Fails if the page has no provider. */
  public ProviderTrip trip(String purpose) {
    return authenticator
        .trip(purpose)
        .orElseThrow(
            () -> new ApiException(ErrorCode.NOT_FOUND, "the daemon has no oidc.redirectUrl"));
  }

  /** Signs an owner out wherever they have signed in through the provider. */
  public void endSessionsOf(String owner) {
    authenticator.endSessionsOf(owner);
  }

  Context context() {
    return context;
  }

  Authenticator authenticator() {
    return authenticator;
  }

  /** Counts what arrives, since a chunked body declares no length. */
  public String bodyText() {
    return bodyText(maxBodyBytes);
  }

  private String bodyText(int maxBytes) {
    try {
      if (context.req().getContentLengthLong() <= maxBytes) {
        byte[] body = context.req().getInputStream().readNBytes(maxBytes + 1);
        if (body.length <= maxBytes) {
          return StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(body)).toString();
        }
      }
    } catch (CharacterCodingException e) {
      throw new ApiException(ErrorCode.MALFORMED_REQUEST, "the body is not UTF-8");
    } catch (IOException e) {
      throw new ApiException(ErrorCode.MALFORMED_REQUEST, "the body is cut short");
    }
    throw new ApiException(
        ErrorCode.REQUEST_TOO_LARGE, "the body is larger than " + maxBytes + " bytes");
  }
}
