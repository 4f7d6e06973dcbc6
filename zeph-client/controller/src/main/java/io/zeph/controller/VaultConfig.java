package io.zeph.controller;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.party.internal.keys.VaultSettings;
import io.zeph.party.internal.runtime.PemInput;
import io.zeph.shared.InvalidInputException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Where in Vault the {@linkplain ControllerKeyStore#vault key store} is. Immutable. */
public final class VaultConfig {
  final VaultSettings settings;
  final @Nullable ControllerKeyStore former;

  private VaultConfig(Builder builder) {
    if (builder.token == null) {
      throw new InvalidInputException("Vault needs a token, or a file with one");
    }
    former = builder.former;
    settings =
        new VaultSettings(
            builder.url,
            builder.token,
            builder.authorities,
            builder.namespace,
            builder.transitMount,
            builder.kvMount,
            builder.prefix);
    if (settings.crossesANetworkInTheClear() && !builder.allowPlaintext) {
      throw new InvalidInputException(
          "keys would cross a network in the clear to "
              + settings
              + ": use https, or allow plaintext if a proxy adds TLS");
    }
  }

  /**
   * Starts a config, with a URL such as {@code https://vault.example.org:8200}. It needs a token.
   */
  public static Builder builder(String url) {
    return new Builder(VaultSettings.requireUrl(url));
  }

  /** Collects settings. A wrong one throws {@link InvalidInputException}. */
  public static final class Builder {
    private final String url;
    private @Nullable Supplier<String> token;
    private List<Bytes> authorities = List.of();
    private @Nullable String namespace;
    private String transitMount = "transit";
    private String kvMount = "secret";
    private String prefix = "zeph";
    private boolean allowPlaintext;
    private @Nullable ControllerKeyStore former;

    private Builder(String url) {
      this.url = url;
    }

    /** The token. If Vault lets it be renewed, that is done while a party is open. */
    public Builder token(String text) {
      token = text::strip;
      return this;
    }

    /** A file with the token, such as Vault Agent writes. A new token is used at once. */
    public Builder tokenFile(Path file) {
      token = () -> SecretFiles.line(file).strip();
      return this;
    }

    /** The only authorities for Vault's TLS certificate, in PEM; by default the JVM's. */
    public Builder caCertificate(String pem) {
      authorities = PemInput.reading("Vault's CA certificate", () -> Pem.decodeCertificates(pem));
      return this;
    }

    /** The namespace, for a Vault that has them. */
    public Builder namespace(String path) {
      namespace = VaultSettings.requirePath("namespace", path);
      return this;
    }

    /** Where the transit engine is; {@code transit} by default. */
    public Builder transitMount(String path) {
      transitMount = VaultSettings.requirePath("transit mount", path);
      return this;
    }

    /** Where version 2 of the key-value engine is; {@code secret} by default. */
    public Builder kvMount(String path) {
      kvMount = VaultSettings.requirePath("key-value mount", path);
      return this;
    }

    /** What all names in Vault start with, for a policy to match; {@code zeph} by default. */
    public Builder prefix(String name) {
      prefix = VaultSettings.requirePrefix(name);
      return this;
    }

    /** Allows {@code http} beyond loopback, for a proxy that adds TLS. */
    public Builder allowPlaintext(boolean allow) {
      allowPlaintext = allow;
      return this;
    }

    /**
     * The store that the ledger had so far. Its keys and witness move when the ledger is opened.
     */
    public Builder formerKeyStore(ControllerKeyStore store) {
      former = store;
      return this;
    }

    /** Checks that nothing is lacking, and connects to nothing yet. */
    public VaultConfig build() {
      return new VaultConfig(this);
    }
  }
}
