package io.zeph.shared.internal.schema;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.text.Names;
import io.zeph.shared.internal.wire.DigestInput;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.yaml.YamlValue;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The values of a proved function's public parameters, by name. A number is a list of one, and a
 * table is its rows in turn.
 */
public final class Parameters {
  /** With these limits, the values take less than {@link #MAX_BYTES} in a message. */
  private static final int MAX_NUMBERS = 8192;

  private static final int MAX_NAMES = 64;
  public static final int MAX_BYTES = 100_000;

  private Parameters() {}

  public static Map<String, List<Long>> read(YamlValue map) {
    Map<String, List<Long>> values = new TreeMap<>();
    int count = 0;
    for (Map.Entry<String, YamlValue> entry : map.entries().entrySet()) {
      YamlValue value = entry.getValue();
      if (value.isNull() || !Names.isValid(entry.getKey())) {
        throw value.keyError("a parameter needs a name, and a whole number or a list of them");
      }
      List<YamlValue> numbers =
          value.items().stream().flatMap(row -> row.items().stream()).toList();
      count += numbers.size();
      if (count > MAX_NUMBERS || values.size() == MAX_NAMES) {
        throw value.keyError(
            "a function has at most %d parameters, with %d numbers in all"
                .formatted(MAX_NAMES, MAX_NUMBERS));
      }
      values.put(
          entry.getKey(),
          numbers.stream()
              .map(number -> number.units(0, -Long.MAX_VALUE, Long.MAX_VALUE))
              .toList());
    }
    return values;
  }

  /** In the order of their names, so that equal values have equal bytes. */
  public static Map<String, List<Long>> copyOf(Map<String, List<Long>> values) {
    return Collections.unmodifiableMap(new TreeMap<>(values));
  }

  public static Bytes hash(Map<String, List<Long>> values) {
    DigestInput in = new DigestInput(FormatId.PROOF_RECEIPT);
    new TreeMap<>(values).forEach((name, numbers) -> in.text(name).list(numbers, in::number));
    return in.sha256("zeph/v2/function-parameters");
  }
}
