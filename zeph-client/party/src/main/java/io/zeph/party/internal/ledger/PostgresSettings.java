package io.zeph.party.internal.ledger;

import io.zeph.shared.InvalidInputException;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import java.util.Properties;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where in PostgreSQL a ledger is.
 *
 * @param password asked for each connection, so that it can change
 * @param takeoverAfter how long the process that holds the ledger may be silent
 */
public record PostgresSettings(
    String url,
    @Nullable String user,
    @Nullable Supplier<String> password,
    String schema,
    Duration takeoverAfter) {
  public static final Duration DEFAULT_TAKEOVER_AFTER = Duration.ofSeconds(5);

  private static final Pattern URL =
      Pattern.compile("jdbc:postgresql://([\\w.:,\\[\\]-]+)/[\\w.%-]+(\\?\\S*)?");
  private static final Pattern PASSWORD = Pattern.compile("(?i)^[^?]*@|password=");
  private static final Pattern LOOPBACK =
      Pattern.compile("(localhost|127(\\.\\d+){3}|\\[::1])(:\\d+)?");

  public PostgresSettings {
    requireUrl(url);
    requireSchema(schema);
  }

  /** Quotes nothing of a wrong one, which may hold a password. The driver would log it. */
  public static String requireUrl(String url) {
    if (PASSWORD.matcher(url).find()) {
      throw new InvalidInputException(
          "the ledger's URL must hold no login: give the user and the password apart");
    }
    if (!URL.matcher(url).matches()) {
      throw new InvalidInputException(
          "the ledger's URL must look like jdbc:postgresql://HOST:PORT/DATABASE");
    }
    return url;
  }

  public static String requireSchema(String schema) {
    if (!schema.matches("(?!pg_)[a-z_][a-z0-9_]{0,62}")) {
      throw new InvalidInputException(
          "the ledger's schema has 1 to 63 of a-z, 0-9 and _, and starts with no digit and no pg_");
    }
    return schema;
  }

  Connection connect() throws SQLException {
    Driver driver;
    try {
      driver = DriverManager.getDriver(url);
    } catch (SQLException e) {
      throw new InvalidInputException(
          "no driver takes the URL of the ledger %s: check its ports and parameters, and that org.postgresql:postgresql is on the class path"
              .formatted(this));
    }
    return Objects.requireNonNull(driver.connect(url, properties()));
  }

  /** The URL's own parameters win over these. */
  Properties properties() {
    Properties properties = new Properties();
    if (user != null) {
      properties.put("user", user);
    }
    if (password != null) {
      properties.put("password", password.get());
    }
    properties.put("ApplicationName", "zeph");
    properties.put("targetServerType", "primary");
    properties.put("connectTimeout", "5");
    properties.put("socketTimeout", "60");
    // Otherwise an error quotes the values of its row.
    properties.put("logServerErrorDetail", "false");
    Matcher parts = URL.matcher(url);
    if (!parts.matches()
        || !Arrays.stream(parts.group(1).split(",")).allMatch(LOOPBACK.asMatchPredicate())) {
      // The driver's default would talk to anybody, also in the clear.
      properties.put("sslmode", "verify-full");
    }
    return properties;
  }

  @Override
  public String toString() {
    return schema + " at " + url.replaceAll("^jdbc:|\\?.*", "");
  }
}
