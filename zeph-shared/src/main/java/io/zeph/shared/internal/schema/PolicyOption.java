package io.zeph.shared.internal.schema;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A choice that a schema offers to owners.
 *
 * @param clients minimum populations to choose from; empty where the kind has none
 * @param windows finest windows to choose from; empty for {@code private} and {@code public}
 * @param collusionPpm the share of colluding owners to assume, in millionths
 * @param limits for each attribute that may take this option, what it may reveal
 * @param offer null unless the kind is {@code proved}
 */
public record PolicyOption(
    String name,
    OptionKind kind,
    List<Integer> clients,
    List<TimeLength> windows,
    int collusionPpm,
    int colluders,
    Protocol protocol,
    @Nullable Budget budget,
    Map<String, Limits> limits,
    @Nullable FunctionOffer offer) {

  /** The largest population that an option can ask for. */
  public static final int MAX_CLIENTS = 1_000_000;

  public PolicyOption {
    clients = List.copyOf(clients);
    windows = List.copyOf(windows);
    limits = Collections.unmodifiableMap(new TreeMap<>(limits));
  }

  public boolean offers(String function) {
    return offer != null && offer.function().name().equals(function);
  }

  public @Nullable Approval approval() {
    return offer == null ? null : offer.approval();
  }
}
