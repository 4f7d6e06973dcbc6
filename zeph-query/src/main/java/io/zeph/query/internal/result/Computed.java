package io.zeph.query.internal.result;

import io.zeph.query.internal.expression.Expression;
import io.zeph.query.internal.expression.Monotony;
import io.zeph.query.internal.expression.Type;
import io.zeph.shared.internal.schema.Attribute;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A field, or the condition of HAVING, that an expression makes of other values of its row.
 *
 * @param inputs what the expression reads, by index. They need not be selected.
 */
public record Computed(String name, Formula formula, List<OutputField> inputs)
    implements OutputField {
  public Computed {
    inputs = List.copyOf(inputs);
  }

  /** The type that a field has as an expression's input. */
  public static Type typeOf(OutputField field) {
    if (field instanceof Computed computed) {
      return computed.formula.type();
    }
    if (field instanceof Aggregate aggregate) {
      return aggregate.type();
    }
    if (field instanceof OutputField.Reading reading) {
      return AvroTypes.typeOf(AvroTypes.of(field), reading.attribute().symbols(), null);
    }
    if (field instanceof Statistic statistic) {
      Series series = statistic.series().get(0);
      Attribute by = series.column().by();
      if (by != null) {
        return AvroTypes.typeOf(
            statistic.type(),
            by.symbols(),
            statistic.perBucket() ? new Type.Buckets(by.name(), series.cuts()) : null);
      }
    }
    return AvroTypes.typeOf(AvroTypes.of(field), List.of(), null);
  }

  @Override
  public List<Series> series() {
    return inputs.stream().flatMap(input -> input.series().stream()).toList();
  }

  /** If the field has a number for each bucket, a statistic with the same buckets. */
  public Optional<OutputField> bucketsLike() {
    Type.Buckets buckets = formula.expression().type().isNumber() ? formula.buckets() : null;
    return inputs.stream()
        .filter(input -> buckets != null && buckets.equals(typeOf(input).buckets()))
        .findFirst();
  }

  /** Whether it follows from the window and the group alone, as WINDOWSTART does. */
  public boolean isDescriptive() {
    return inputs.stream()
        .allMatch(
            input ->
                input instanceof Computed computed
                    ? computed.isDescriptive()
                    : input instanceof OutputField.Label
                        || input instanceof OutputField.Pseudonym
                        || input instanceof OutputField.WindowBound);
  }

  /** Whether it is {@code WINDOWSTART AS window_start} or the like, which every row has anyway. */
  public boolean repeatsWindow() {
    return formula.expression() instanceof Expression.Input only
        && inputs.get(only.index()) instanceof OutputField.WindowBound bound
        && name.equalsIgnoreCase(bound.end() ? Row.WINDOW_END : Row.WINDOW_START);
  }

  public @Nullable Object value(Function<OutputField, @Nullable Object> source) {
    return formula.value(read(source));
  }

  /** The statistic whose interval gives this field one. */
  Optional<Statistic> followed() {
    return Monotony.inputOf(formula.expression(), index -> inputs.get(index) instanceof Statistic)
        .stream()
        .mapToObj(index -> (Statistic) inputs.get(index))
        .filter(Statistic::hasInterval)
        .findFirst();
  }

  @Nullable Object interval(
      Statistic followed, WindowTotals totals, Function<OutputField, @Nullable Object> source) {
    Object interval = followed.interval(totals);
    return formula.interval(
        read(
            input ->
                input instanceof Statistic
                    ? end(interval, followed.perBucket(), 0)
                    : source.apply(input)),
        read(
            input ->
                input instanceof Statistic
                    ? end(interval, followed.perBucket(), 1)
                    : source.apply(input)));
  }

  private List<@Nullable Object> read(Function<OutputField, @Nullable Object> source) {
    List<@Nullable Object> values = new ArrayList<>();
    inputs.forEach(input -> values.add(source.apply(input)));
    return values;
  }

  private static @Nullable Object end(@Nullable Object interval, boolean perBucket, int side) {
    if (!(interval instanceof List<?> entries)) {
      return null;
    }
    if (!perBucket) {
      return entries.get(side);
    }
    List<@Nullable Object> ends = new ArrayList<>();
    entries.forEach(entry -> ends.add(end(entry, false, side)));
    return ends;
  }
}
