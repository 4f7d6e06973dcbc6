package io.zeph.cli.internal.config;

import com.fasterxml.jackson.databind.node.TextNode;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.text.Suggestions;
import io.zeph.shared.internal.text.TextFiles;
import io.zeph.shared.internal.yaml.YamlValue;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A daemon's configuration: a YAML file, and environment variables that win over it. An unknown key
 * or variable is an error, except under {@code kafka}, where everything passes through.
 */
public final class Settings {
  private static final String KAFKA = "kafka";

  private final String source;
  private final String prefix;
  private final List<Setting<?>> known;
  private final Map<String, Given> given = new HashMap<>();
  private final Map<String, String> kafka = new TreeMap<>();

  private record Given(YamlValue value, Path base) {}

  private Settings(String source, String prefix, List<Setting<?>> known) {
    this.source = source;
    this.prefix = prefix;
    this.known = known;
  }

  /**
   * Reads the file, if there is one, and then the variables that start with {@code prefix}.
   * Relative paths count from the file's folder, or in a variable from the working folder.
   */
  public static Settings load(
      @Nullable Path file, String prefix, Map<String, String> environment, List<Setting<?>> known) {
    Settings settings = new Settings(file == null ? "no --config" : file.toString(), prefix, known);
    if (file != null) {
      Path base = Objects.requireNonNullElse(file.getParent(), Path.of(""));
      settings.readSection(YamlValue.parse(file.toString(), TextFiles.read(file)), "", base);
    }
    new TreeMap<>(environment).forEach(settings::readVariable);
    known.forEach(settings::find);
    return settings;
  }

  /**
   * The Kafka properties of a command that has no other settings. Its option wins over the rest.
   */
  public static Map<String, String> kafkaOf(
      @Nullable String bootstrapServer,
      @Nullable Path file,
      String prefix,
      Map<String, String> environment) {
    Map<String, String> variables = new HashMap<>(environment);
    String servers = prefix + "_KAFKA_BOOTSTRAP_SERVERS";
    if (bootstrapServer != null) {
      variables.put(servers, bootstrapServer);
    } else if (file == null && !variables.containsKey(servers)) {
      throw new InvalidInputException("name the broker with --bootstrap-server or in --config");
    }
    return load(file, prefix, variables, List.of()).kafka();
  }

  public <T> Optional<T> find(Setting<T> setting) {
    return Optional.ofNullable(given.get(setting.key()))
        .map(found -> setting.parser().apply(found.value(), found.base()));
  }

  public <T> T get(Setting<T> setting) {
    return find(setting)
        .orElseThrow(
            () -> error("set the key " + setting.key() + ", or " + setting.variable(prefix)));
  }

  /** Kafka client properties. They may hold passwords. */
  public Map<String, String> kafka() {
    if (!kafka.containsKey("bootstrap.servers")) {
      throw error(
          "set bootstrap.servers under the key kafka, or " + prefix + "_KAFKA_BOOTSTRAP_SERVERS");
    }
    return offlineKafka();
  }

  /** For a command that connects to no broker. */
  public Map<String, String> offlineKafka() {
    return Map.copyOf(kafka);
  }

  /** An error about the configuration as a whole, for the caller to throw. */
  public InvalidInputException error(String message) {
    return new InvalidInputException(source + ": " + message);
  }

  private void readSection(YamlValue section, String path, Path base) {
    String[] children =
        Stream.concat(known.stream().map(Setting::key), Stream.of(KAFKA))
            .filter(key -> key.startsWith(path))
            .map(key -> key.substring(path.length()).replaceAll("\\..*", ""))
            .distinct()
            .toArray(String[]::new);
    for (Map.Entry<String, YamlValue> entry : section.allowKeys(children).entries().entrySet()) {
      String key = path + entry.getKey();
      if (key.equals(KAFKA)) {
        entry.getValue().entries().forEach((name, value) -> kafka.put(name, joined(value)));
      } else if (known.stream().anyMatch(setting -> setting.key().equals(key))) {
        given.put(key, new Given(entry.getValue(), base));
      } else {
        readSection(entry.getValue(), key + ".", base);
      }
    }
  }

  private static String joined(YamlValue value) {
    return value.isList()
        ? value.items().stream().map(YamlValue::text).collect(Collectors.joining(","))
        : value.text();
  }

  private void readVariable(String name, String text) {
    String kafkaPrefix = prefix + "_KAFKA_";
    if (name.startsWith(kafkaPrefix)) {
      kafka.put(kafkaProperty(name.substring(kafkaPrefix.length())), text);
    } else if (name.startsWith(prefix + "_")) {
      List<String> variables = known.stream().map(setting -> setting.variable(prefix)).toList();
      if (!variables.contains(name)) {
        throw new InvalidInputException(
            Suggestions.unknown("environment variable", name, variables));
      }
      // A JSON string is a YAML scalar, so both sources share their parsers.
      YamlValue value =
          YamlValue.parse("environment", name + ": " + TextNode.valueOf(text)).get(name);
      given.put(known.get(variables.indexOf(name)).key(), new Given(value, Path.of("")));
    }
  }

  /** Spelled as for Kafka's own container image. */
  private static String kafkaProperty(String variable) {
    return variable
        .toLowerCase(Locale.ROOT)
        .replace('_', '.')
        .replace("...", "-")
        .replace("..", "_");
  }
}
