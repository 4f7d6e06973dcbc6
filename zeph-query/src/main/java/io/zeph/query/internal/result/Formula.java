package io.zeph.query.internal.result;

import io.zeph.query.internal.expression.Decimals;
import io.zeph.query.internal.expression.Expression;
import io.zeph.query.internal.expression.Inputs;
import io.zeph.query.internal.expression.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * An expression as a field of rows, whatever its inputs come from.
 *
 * @param buckets if not null, the field is an array with the expression's value for each of them
 */
public record Formula(Expression expression, Type.@Nullable Buckets buckets) {
  public Type type() {
    return buckets == null ? expression.type() : Type.array(expression.type(), buckets);
  }

  public Schema avroType() {
    return AvroTypes.of(type());
  }

  /**
   * The value as a row holds it, but with {@link Suppressed} where it depends on a small cell.
   *
   * @param inputs as for {@link Inputs}
   */
  public @Nullable Object value(List<? extends @Nullable Object> inputs) {
    return forEachBucket(bucket -> shown(expression.evaluate(new Inputs(inputs, bucket))));
  }

  /**
   * The interval between the values for two lists of inputs, or one for each bucket. It is right
   * only if {@link Monotony} says so.
   */
  public @Nullable Object interval(
      List<? extends @Nullable Object> lows, List<? extends @Nullable Object> highs) {
    return forEachBucket(
        bucket -> {
          if (expression.evaluate(new Inputs(lows, bucket)) instanceof BigDecimal one
              && expression.evaluate(new Inputs(highs, bucket)) instanceof BigDecimal other) {
            Object low = shown(one.min(other));
            Object high = shown(one.max(other));
            return low == null || high == null ? null : List.of(low, high);
          }
          return null;
        });
  }

  private @Nullable Object forEachBucket(IntFunction<@Nullable Object> value) {
    if (buckets == null) {
      return value.apply(0);
    }
    List<@Nullable Object> values = new ArrayList<>();
    for (int bucket = 0; bucket < buckets.size(); bucket++) {
      values.add(value.apply(bucket));
    }
    return Collections.unmodifiableList(values);
  }

  private @Nullable Object shown(@Nullable Object value) {
    if (!(value instanceof BigDecimal number)) {
      return value;
    }
    Type type = expression.type();
    if (type.kind() == Type.Kind.DOUBLE) {
      return Numbers.ratio(Decimals.settle(number), BigDecimal.ONE);
    }
    if (type.kind() == Type.Kind.INTEGER) {
      BigInteger whole = number.toBigInteger();
      return whole.bitLength() < Long.SIZE ? Long.valueOf(whole.longValue()) : null;
    }
    return Decimals.fit(number, type) == null
        ? null
        : number.setScale(type.scale(), RoundingMode.HALF_UP);
  }
}
