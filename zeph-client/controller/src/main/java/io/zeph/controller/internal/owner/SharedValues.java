package io.zeph.controller.internal.owner;

import io.zeph.shared.internal.policy.Policy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * Most streams repeat a few policies and metadata values, which are then held, and checked against
 * a plan, once.
 */
final class SharedValues {
  private static final int MOST_OF_A_KIND = 4096;

  /** Each kind has its own, so that metadata that all differ do not push out the policies. */
  private static final class Pool<T> {
    private final Map<T, T> values = new HashMap<>();

    T share(T value, UnaryOperator<T> compact) {
      T known = values.get(value);
      if (known == null) {
        if (values.size() == MOST_OF_A_KIND) {
          values.clear();
        }
        known = compact.apply(value);
        values.put(known, known);
      }
      return known;
    }

    T share(T value) {
      return share(value, same -> same);
    }
  }

  private final Pool<Policy> policies = new Pool<>();
  private final Pool<String> texts = new Pool<>();
  private final Pool<List<StreamState.DatedPolicy>> histories = new Pool<>();
  private final Pool<String> names = new Pool<>();
  private final Pool<List<String>> nameLists = new Pool<>();
  private final Pool<String> values = new Pool<>();
  private final Pool<Map<String, String>> metadata = new Pool<>();

  /** An equal state, which holds as little of its own as it can. */
  StreamState share(StreamState state) {
    return new StreamState(
        names.share(state.schema()),
        state.salt(),
        metadata.share(state.metadata(), this::compact),
        histories.share(state.policies(), this::compact),
        List.of(state.epochs().stream().map(this::compact).toArray(StreamState.Epoch[]::new)),
        List.copyOf(state.formerMetadata()));
  }

  private List<StreamState.DatedPolicy> compact(List<StreamState.DatedPolicy> history) {
    return List.copyOf(
        history.stream()
            .map(
                dated ->
                    new StreamState.DatedPolicy(
                        dated.since(), policies.share(dated.policy()), texts.share(dated.yaml())))
            .toList());
  }

  private Map<String, String> compact(Map<String, String> fields) {
    return fields.entrySet().stream()
        .collect(
            Collectors.toUnmodifiableMap(
                each -> names.share(each.getKey()), each -> values.share(each.getValue())));
  }

  private StreamState.Epoch compact(StreamState.Epoch epoch) {
    return new StreamState.Epoch(
        epoch.fromTick(),
        epoch.master(),
        epoch.schemaVersion(),
        nameLists.share(epoch.rawAttributes()),
        epoch.perEvent(),
        epoch.reporting(),
        epoch.provesCounts(),
        epoch.inherited());
  }
}
