package io.zeph.controller;

import io.zeph.controller.internal.LedgerFiles;
import io.zeph.party.internal.ledger.LedgerHome;
import io.zeph.party.internal.ledger.PostgresSettings;
import io.zeph.shared.InvalidInputException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Where in PostgreSQL a ledger is kept. Of the processes that open it, one is active and the others
 * are standbys. It needs {@code org.postgresql:postgresql} on the class path. Immutable.
 */
public final class PostgresConfig {
  private final String url;
  private final @Nullable String user;
  private final @Nullable Supplier<String> password;
  private final @Nullable String schema;
  private final Duration takeoverAfter;

  private PostgresConfig(Builder builder) {
    url = builder.url;
    user = builder.user;
    password = builder.password;
    schema = builder.schema;
    takeoverAfter = builder.takeoverAfter;
  }

  /**
   * Starts a config.
   *
   * @param url such as {@code jdbc:postgresql://db-1,db-2/zeph}, without a login. Beyond loopback,
   *     {@code sslmode} is {@code verify-full} unless the URL sets it.
   */
  public static Builder builder(String url) {
    return new Builder(PostgresSettings.requireUrl(url));
  }

  PostgresSettings settingsOf(String role) {
    return new PostgresSettings(
        url, user, password, Objects.requireNonNullElse(schema, "zeph_" + role), takeoverAfter);
  }

  void use(Path dataDirectory, String role, Consumer<LedgerHome> work) {
    try (LedgerHome home = LedgerFiles.home(dataDirectory, settingsOf(role))) {
      work.accept(home);
    }
  }

  /** Collects settings. A wrong one throws {@link InvalidInputException}. */
  public static final class Builder {
    private final String url;
    private @Nullable String user;
    private @Nullable Supplier<String> password;
    private @Nullable String schema;
    private Duration takeoverAfter = PostgresSettings.DEFAULT_TAKEOVER_AFTER;

    private Builder(String url) {
      this.url = url;
    }

    /** The database's role. It must be the same for all processes that share the ledger. */
    public Builder user(String name) {
      user = name;
      return this;
    }

    /** The role's password. */
    public Builder password(String text) {
      password = () -> text;
      return this;
    }

    /** A file with the password, which is read for each new connection. */
    public Builder passwordFile(Path file) {
      password = () -> SecretFiles.line(file);
      return this;
    }

    /** The ledger's own schema; {@code zeph_controller} or {@code zeph_trustee} by default. */
    public Builder schema(String name) {
      schema = PostgresSettings.requireSchema(name);
      return this;
    }

    /**
     * How long the active process may be silent before a standby takes over; 5 seconds by default.
     * It must be the same for all processes that share the ledger.
     */
    public Builder takeoverAfter(Duration silence) {
      if (silence.toSeconds() < 1 || silence.toHours() > 0) {
        throw new InvalidInputException("a takeover waits at least a second, and under an hour");
      }
      takeoverAfter = silence;
      return this;
    }

    /** Connects to nothing yet. */
    public PostgresConfig build() {
      return new PostgresConfig(this);
    }
  }
}
