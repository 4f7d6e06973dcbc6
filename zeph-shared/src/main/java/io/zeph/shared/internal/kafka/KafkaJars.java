package io.zeph.shared.internal.kafka;

import io.zeph.shared.ZephException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Says at once if an application has brought Kafka jars that are too old. They would otherwise fail
 * later, on some thread of their own.
 */
public final class KafkaJars {
  private static final Pattern VERSION = Pattern.compile("(\\d{1,4})\\.(\\d{1,4}).*");

  private KafkaJars() {}

  public static void requireClients(String user, int major, int minor) {
    require(user, "kafka-clients", "kafka-version", major, minor);
  }

  public static void requireStreams(String user, int major, int minor) {
    requireClients(user, major, minor);
    require(user, "kafka-streams", "kafka-streams-version", major, minor);
  }

  /** A jar that does not tell its version, as when it is repackaged, is believed. */
  private static void require(String user, String jar, String resource, int major, int minor) {
    Matcher found = VERSION.matcher(versionIn("/kafka/" + resource + ".properties"));
    if (found.matches()) {
      int foundMajor = Integer.parseInt(found.group(1));
      if (foundMajor < major || (foundMajor == major && Integer.parseInt(found.group(2)) < minor)) {
        throw new ZephException(
            ("%s needs %s %d.%d or later, but the class path has %s; under Spring Boot, set the"
                    + " property kafka.version")
                .formatted(user, jar, major, minor, found.group()));
      }
    }
  }

  private static String versionIn(String resource) {
    Properties properties = new Properties();
    try (InputStream in = KafkaJars.class.getResourceAsStream(resource)) {
      if (in != null) {
        properties.load(in);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return properties.getProperty("version", "").strip();
  }
}
