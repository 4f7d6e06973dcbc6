package io.zeph.cli.internal.identity;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.cli.internal.config.Setting;
import io.zeph.cli.internal.config.Settings;
import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.cli.internal.http.ApiClient;
import io.zeph.cli.internal.http.ApiException;
import io.zeph.cli.internal.http.Batch;
import io.zeph.cli.internal.http.ErrorCode;
import io.zeph.shared.ZephException;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Calls the issuer service. A call that fails as a whole throws an {@link ApiException}. */
public final class IssuerClient {
  public static final Setting<String> URL = Setting.text("issuer.url").map(ApiClient::checked);
  public static final Setting<Path> TOKEN_FILE = Setting.path("issuer.tokenFile");
  public static final Setting<Path> CA_CERTIFICATE = Setting.path("issuer.caCertificate");
  public static final Setting<Boolean> ALLOW_PLAINTEXT = Setting.flag("issuer.allowPlaintext");

  private static final Pattern LOOPBACK = Pattern.compile("localhost|127(\\.\\d+){3}|\\[::1]");

  private final ApiClient service;

  public IssuerClient(ApiClient service) {
    this.service = service;
  }

  /** A controller's client, if the settings name an issuer service. */
  public static Optional<IssuerClient> of(Settings settings) {
    return settings
        .find(URL)
        .map(
            url -> {
              URI parsed = URI.create(url);
              if (parsed.getScheme().equals("http")
                  && !LOOPBACK.matcher(parsed.getHost()).matches()
                  && !settings.find(ALLOW_PLAINTEXT).orElse(false)) {
                throw settings.error(
                    "issuer.url is not loopback, so tokens would cross a network in the clear; use"
                        + " https, or set issuer.allowPlaintext if a proxy adds TLS");
              }
              return connect(settings, url, SmallFiles.read(settings.get(TOKEN_FILE)).strip());
            });
  }

  /** The same for a party that only fetches lists, which are public and signed. */
  public static Optional<IssuerClient> forLists(Settings settings) {
    return settings.find(URL).map(url -> connect(settings, url, null));
  }

  public List<IssuerApi.Answer> certify(List<IssuerApi.Application> applications) {
    return batch(IssuerApi.CERTIFICATES, applications);
  }

  /** Takes certificates in PEM. */
  public List<IssuerApi.Answer> renew(Collection<String> certificates) {
    return batch(IssuerApi.RENEWALS, certificates);
  }

  public IssuerApi.CurrentList revocations(String knownId) {
    String query = "?known=" + URLEncoder.encode(knownId, StandardCharsets.UTF_8);
    JsonNode list = call(() -> service.get(IssuerApi.REVOCATIONS + query));
    return new IssuerApi.CurrentList(list.path("id").asText(), list.path("pem").textValue());
  }

  private static IssuerClient connect(Settings settings, String url, @Nullable String token) {
    return new IssuerClient(new ApiClient(url, token, settings.find(CA_CERTIFICATE).orElse(null)));
  }

  private List<IssuerApi.Answer> batch(String path, Collection<?> items) {
    if (items.isEmpty()) {
      return List.of();
    }
    JsonNode results =
        call(() -> service.send("POST", path, Map.of("items", items))).path("results");
    if (results.size() != items.size()) {
      throw new ApiException(ErrorCode.ISSUER_UNAVAILABLE, "the issuer has not answered each item");
    }
    return results.valueStream().map(IssuerClient::answer).toList();
  }

  private static IssuerApi.Answer answer(JsonNode result) {
    JsonNode error = result.path("error");
    return result.hasNonNull("certificate")
        ? new IssuerApi.Answer(result.path("certificate").asText(), null)
        : new IssuerApi.Answer(
            null, new Batch.Failure(error.path("code").asText(), error.path("message").asText()));
  }

  /** The issuer's refusal of this daemon's token must not look like one of the caller's. */
  private static JsonNode call(Supplier<JsonNode> request) {
    try {
      return request.get();
    } catch (ZephException e) {
      if (e instanceof ApiException known && known.code() == ErrorCode.PROVIDER_UNAVAILABLE) {
        throw known;
      }
      throw new ApiException(
          ErrorCode.ISSUER_UNAVAILABLE, "cannot use the issuer: " + e.getMessage());
    }
  }
}
