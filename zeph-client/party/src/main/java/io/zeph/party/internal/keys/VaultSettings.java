package io.zeph.party.internal.keys;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.InvalidInputException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Where in Vault a party's keys are.
 *
 * @param url without a path
 * @param token asked before each request, so that it can change
 * @param authorities in DER. With none, the JVM's are trusted.
 * @param prefix of the names of keys in the transit engine, and of paths in the key-value engine
 */
public record VaultSettings(
    String url,
    Supplier<String> token,
    List<Bytes> authorities,
    @Nullable String namespace,
    String transitMount,
    String kvMount,
    String prefix) {
  /** Quotes nothing of a wrong one, which may hold a secret. */
  public static String requireUrl(String url) {
    try {
      URI parsed = new URI(url);
      if (parsed.getHost() != null && url.matches("https?://[^/?#@]+/?")) {
        return url.replaceAll("/$", "");
      }
    } catch (URISyntaxException e) {
      // Refused below.
    }
    throw new InvalidInputException("Vault's URL must look like https://HOST:PORT");
  }

  public static String requirePath(String what, String path) {
    if (!path.matches("[\\w-][\\w.-]*(/[\\w-][\\w.-]*)*/?")) {
      throw new InvalidInputException(
          "Vault's " + what + " has letters, digits, '.', '_' and '-', with '/' between its parts");
    }
    return path.replaceAll("/$", "");
  }

  public static String requirePrefix(String prefix) {
    if (!prefix.matches("\\w[\\w-]{0,63}")) {
      throw new InvalidInputException("Vault's prefix has 1 to 64 letters, digits, '_' and '-'");
    }
    return prefix;
  }

  public boolean crossesANetworkInTheClear() {
    return !url.matches("https:.*|http://(localhost|127(\\.\\d+){3}|\\[::1])(:\\d+)?");
  }

  @Override
  public String toString() {
    return "Vault at " + url;
  }
}
