package io.zeph.shared.internal.schema;

import io.zeph.crypto.internal.Bytes;
import java.math.BigInteger;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A type of stream: its attributes, the columns that follow from them, and the owners' options.
 *
 * @param skipTicks after how many ticks the keys start afresh
 * @param integrity whether records carry homomorphic MACs
 * @param columns in the order that they have in a record
 * @param yaml the text that this schema was read from, which is also its stored form
 */
public record Schema(
    String name,
    long tickMillis,
    long skipTicks,
    int maxEventsPerTick,
    boolean idlePresent,
    boolean integrity,
    List<MetadataAttribute> metadata,
    List<Attribute> attributes,
    List<Predicate> predicates,
    List<Column> columns,
    List<PolicyOption> options,
    List<ProvedFunction> functions,
    SensorTerms sensor,
    String yaml) {

  /** The most elements that a record can have. */
  public static final int MAX_WIDTH = 16_384;

  /** The longest tick, window or period that a schema can state. */
  public static final long MAX_DURATION_MILLIS = Duration.ofDays(3660).toMillis();

  /** Every time zone's offset is a multiple of this. */
  public static final long ZONE_STEP_MILLIS = Duration.ofMinutes(15).toMillis();

  public Schema {
    metadata = List.copyOf(metadata);
    attributes = List.copyOf(attributes);
    predicates = List.copyOf(predicates);
    columns = List.copyOf(columns);
    options = List.copyOf(options);
    functions = List.copyOf(functions);
  }

  public int width() {
    return columns.stream().mapToInt(Column::width).sum();
  }

  /** Finds an attribute by its exact name. */
  public Optional<Attribute> attribute(String name) {
    return attributes.stream().filter(attribute -> attribute.name().equals(name)).findFirst();
  }

  /** Finds a proved function by its hash. */
  public Optional<ProvedFunction> function(Bytes hash) {
    return functions.stream().filter(function -> function.hash().equals(hash)).findFirst();
  }

  /** The sizes of window for which some option offers a function. */
  public List<TimeLength> windowsOf(ProvedFunction function) {
    return options.stream()
        .filter(option -> option.offers(function.name()))
        .flatMap(option -> option.windows().stream())
        .distinct()
        .sorted()
        .toList();
  }

  /** The columns that tell of nothing but these attributes. */
  public List<Column> columnsOf(Collection<String> names) {
    Set<String> allowed = Set.copyOf(names);
    return columns.stream().filter(column -> allowed.containsAll(column.sources())).toList();
  }

  /** Every window that some option permits, in any zone, starts at a multiple of this. */
  public long borderStepTicks() {
    BigInteger step = BigInteger.valueOf(ZONE_STEP_MILLIS);
    for (PolicyOption option : options) {
      if (option.kind() == OptionKind.PUBLIC) {
        return 1;
      }
      for (TimeLength window : option.windows()) {
        step = step.gcd(BigInteger.valueOf(window.stepMillis()));
      }
    }
    return step.divide(step.gcd(BigInteger.valueOf(tickMillis))).longValueExact();
  }
}
