package io.zeph.shared.internal.schema;

import io.zeph.shared.internal.text.Durations;
import io.zeph.shared.internal.text.Literals;
import io.zeph.shared.internal.yaml.YamlValue;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Reads the options that a schema offers to owners. */
public final class OptionParser {
  private static final Map<String, Integer> NAMED_POPULATIONS =
      Map.of("small", 10, "medium", 100, "large", 1000);
  private static final int PPM_SCALE = 6;
  private static final int MILLION = 1_000_000;
  private static final int DEFAULT_COLLUSION_PPM = 300_000;
  private static final long MAX_EPSILON_MICROS = 1_000_000_000L * MILLION;

  private OptionParser() {}

  /** Reads a minimum population, as a number or by its name. */
  public static int clients(YamlValue value) {
    if (Literals.number(value.text()).isPresent()) {
      return value.integer(1, PolicyOption.MAX_CLIENTS);
    }
    List<String> names = NAMED_POPULATIONS.keySet().stream().sorted().toList();
    return Objects.requireNonNull(NAMED_POPULATIONS.get(value.oneOf("population", names)));
  }

  static PolicyOption parse(
      YamlValue item,
      long tickMillis,
      LimitsParser limits,
      List<ProvedFunction> functions,
      Namespace names) {
    item.allowKeys(
        "name",
        "option",
        "clients",
        "window",
        "collusion",
        "colluders",
        "protocol",
        "budget",
        "limits",
        "function",
        "parameters",
        "leastTicks",
        "timeZone",
        "description");
    String name = names.declare(item.get("name"));
    OptionKind kind = item.get("option").constant("option", OptionKind.class);
    if (kind != OptionKind.PRIVATE && name.equalsIgnoreCase(OptionKind.PRIVATE.spelling())) {
      throw item.get("name").error("only a private option can be named private");
    }
    forbidIdleKeys(item, kind);
    boolean population = kind.needsPopulation();
    boolean windowed =
        population || kind == OptionKind.STREAM_AGGREGATE || kind == OptionKind.PROVED;
    FunctionOffer offer = kind == OptionKind.PROVED ? FunctionParser.offer(item, functions) : null;
    Protocol protocol =
        item.find("protocol")
            .map(each -> each.oneOf("protocol", Protocol.forPopulations(), Protocol::spelling))
            .orElse(offer == null ? Protocol.DEFAULT : Protocol.PROVED);
    return new PolicyOption(
        name,
        kind,
        population ? offered(item.get("clients"), OptionParser::clients) : List.of(),
        windowed
            ? offered(item.get("window"), each -> window(each, tickMillis, protocol))
            : List.of(),
        item.find("collusion")
            .map(share -> (int) share.units(PPM_SCALE, 0, MILLION - 1))
            .orElse(population ? DEFAULT_COLLUSION_PPM : 0),
        item.find("colluders").map(count -> count.integer(0, PolicyOption.MAX_CLIENTS)).orElse(0),
        protocol,
        kind == OptionKind.DP_AGGREGATE ? budget(item.get("budget")) : null,
        offer == null
            ? limits.parse(item, kind)
            : offer.function().attributes().stream()
                .collect(Collectors.toMap(each -> each, each -> Limits.NONE)),
        offer);
  }

  private static void forbidIdleKeys(YamlValue item, OptionKind kind) {
    String reason = "it has no effect on the option " + kind.spelling();
    if (kind != OptionKind.DP_AGGREGATE) {
      Keys.forbid(item, reason, "budget");
    }
    if (!kind.needsPopulation()) {
      Keys.forbid(item, reason, "clients", "collusion", "colluders", "protocol");
    }
    if (kind == OptionKind.PROVED) {
      Keys.forbid(item, reason, "limits");
    } else {
      Keys.forbid(item, reason, "function", "parameters", "leastTicks", "timeZone");
    }
    if (kind == OptionKind.PRIVATE || kind == OptionKind.PUBLIC) {
      Keys.forbid(item, reason, "window", "limits");
    }
  }

  private static <T extends Comparable<T>> List<T> offered(
      YamlValue list, Function<YamlValue, T> read) {
    if (list.items().isEmpty()) {
      throw list.keyError("list at least one value to choose from");
    }
    return list.items().stream().map(read).distinct().sorted().toList();
  }

  private static Budget budget(YamlValue budget) {
    budget.allowKeys("epsilon", "per");
    return new Budget(
        budget.get("epsilon").units(Budget.SCALE, 1, MAX_EPSILON_MICROS),
        budget.find("per").map(OptionParser::length).orElse(TimeLength.ZERO));
  }

  private static TimeLength window(YamlValue value, long tickMillis, Protocol protocol) {
    TimeLength window = length(value);
    if (window.isCalendar() && protocol.fixesWindow()) {
      throw value.error(
          "under two-server a device reports in fixed windows from 1970, so there is no %s; offer 1d, and add up the days with a second query"
              .formatted(window));
    }
    if (window.stepMillis() % tickMillis != 0) {
      throw value.error(
          window
              + " is not a multiple of the tick, "
              + Durations.format(tickMillis)
              + (window.isMonths() ? "; months need a tick that divides a day" : ""));
    }
    return window;
  }

  private static TimeLength length(YamlValue value) {
    TimeLength length = TimeLength.read(value);
    if (!length.isPositive() || length.mostMillis() > Schema.MAX_DURATION_MILLIS) {
      throw value.error(
          "a duration must be from 1ms to " + Durations.format(Schema.MAX_DURATION_MILLIS));
    }
    return length;
  }
}
