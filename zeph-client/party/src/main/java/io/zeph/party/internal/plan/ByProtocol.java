package io.zeph.party.internal.plan;

import io.zeph.shared.internal.schema.Protocol;
import java.util.Collection;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/** One value for each protocol, such as a role's strategy. */
public final class ByProtocol<T> {
  private final Map<Protocol, T> values = new EnumMap<>(Protocol.class);

  /**
   * @param choose a switch without a default, so that a new protocol fails to compile there
   */
  public ByProtocol(Function<Protocol, T> choose) {
    for (Protocol protocol : Protocol.values()) {
      values.put(protocol, choose.apply(protocol));
    }
  }

  public T of(Protocol protocol) {
    return Objects.requireNonNull(values.get(protocol));
  }

  /** In the order of the protocols. */
  public Collection<T> all() {
    return values.values();
  }

  public <P> ByProtocol<P> map(Function<T, P> part) {
    return new ByProtocol<>(protocol -> part.apply(of(protocol)));
  }
}
