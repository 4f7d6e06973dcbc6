package io.zeph.cli.internal.input.value;

import io.zeph.cli.internal.input.table.Header;
import io.zeph.cli.internal.input.table.InputRow;
import io.zeph.cli.internal.input.table.InvalidRowException;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.text.Literals;
import io.zeph.shared.internal.text.Suggestions;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The columns that hold a schema's stream attributes, in each of a file's tables. */
public final class ValueColumns {
  private static final int NONE = -1;

  /** In units of the last decimal kept. Exports write 1.042 as 1.0420001, which loses nothing. */
  private static final double FLOAT_NOISE = 0.01;

  /**
   * Where a table holds an attribute.
   *
   * @param byField whether only the rows of the field with the attribute's name hold it
   */
  private record Place(int attribute, int column, boolean byField) {}

  private final List<Attribute> attributes;
  private final @Nullable Set<String> queried;
  private final ColumnNames names;
  private final MissingValues missing;
  private final List<NumberColumn> numbers;
  private final InfluxFields fields = new InfluxFields();
  private final Set<String> warnings = new LinkedHashSet<>();
  private final BitSet found = new BitSet();
  private final BitSet rounded = new BitSet();
  private final BitSet foundByField = new BitSet();
  private final List<Place> places = new ArrayList<>();
  private @Nullable Header header;
  private int fieldColumn = NONE;

  /** An attribute for which the current JSON object has another object. */
  private @Nullable String nested;

  /**
   * @param queried the attributes that need a column even if they are optional, or null if queries
   *     are yet to come
   */
  public ValueColumns(
      Schema schema,
      @Nullable Set<String> queried,
      ColumnNames names,
      MissingValues missing,
      NumberColumn.Convention convention) {
    this.attributes = schema.attributes();
    this.queried = queried;
    this.names = names;
    this.missing = missing;
    this.numbers =
        attributes.stream()
            .map(
                each ->
                    new NumberColumn(
                        each.name(), each.type() == Attribute.Type.INTEGER, convention))
            .toList();
  }

  /** The names of which a header must have one, or none if no attribute is needed. */
  public List<String> headers() {
    List<String> wanted =
        attributes.stream().filter(this::isWanted).map(each -> names.of(each.name())).toList();
    return wanted.isEmpty()
        ? wanted
        : Stream.concat(wanted.stream(), Stream.of(InfluxFields.VALUE)).toList();
  }

  /** Notes which attributes the row holds, and how it writes its numbers. */
  public void observe(InputRow row) {
    String field = field(row);
    if (!field.isEmpty()) {
      fields.observe(field);
    }
    for (Place place : places) {
      if (holds(place, field)) {
        found.set(place.attribute());
        if (place.byField()) {
          foundByField.set(place.attribute());
        }
        String cell = row.cellOrEmpty(place.column());
        if (attributes.get(place.attribute()).isNumber() && !missing.inNumbers(cell)) {
          numbers.get(place.attribute()).observe(cell, row.header().separator());
        }
      }
    }
    // A device sends rows as they come, so it cannot join them.
    if (queried == null && spansRows()) {
      throw new InvalidInputException(
          row.header().file().name(),
          row.line(),
          "the attributes of one reading stand in separate rows; export them with pivot(rowKey:"
              + " [\"_time\"], columnKey: [\"_field\"], valueColumn: \"_value\")");
    }
  }

  /** Throws if a needed attribute was in no row so far. {@code all} has the names of all tables. */
  public void requireColumns(Header all) {
    for (int i = found.nextClearBit(0); i < attributes.size(); i = found.nextClearBit(i + 1)) {
      String name = attributes.get(i).name();
      String need = need(attributes.get(i));
      if (all.file().isPipe() && fieldColumn != NONE) {
        // The attribute's field may be yet to come.
        continue;
      }
      String advice = Objects.requireNonNullElse(fields.advice(name), ColumnNames.advice(name));
      if (need != null) {
        throw all.lacks(names.of(name), need, advice);
      }
      if (queried == null) {
        warnings.add("no column holds " + name + ". " + advice);
      }
    }
  }

  /** Whether a reading's attributes stand in separate rows, one for each InfluxDB field. */
  public boolean spansRows() {
    return foundByField.cardinality() > 1;
  }

  /** The attributes that were found as InfluxDB fields. */
  public BitSet fields() {
    return (BitSet) foundByField.clone();
  }

  /** The row's InfluxDB field, or nothing. */
  public String field(InputRow row) {
    locate(row.header());
    return row.cellOrEmpty(fieldColumn);
  }

  /** Whether the row is of an InfluxDB field that no attribute reads. */
  public boolean isOtherField(InputRow row) {
    locate(row.header());
    if (fieldColumn == NONE || places.stream().noneMatch(Place::byField)) {
      return false;
    }
    // Tags stand in the rows of every field, so they make no reading.
    int values = row.header().column(InfluxFields.VALUE).orElseThrow();
    return places.stream()
        .noneMatch(place -> place.column() == values && holds(place, row.cell(fieldColumn)));
  }

  /**
   * Fills {@code reading} from the row, and returns how many values were clamped. Where a reading
   * {@link #spansRows}, the caller must check that it is complete.
   */
  public int read(String owner, InputRow row, EncodedReading reading) {
    locate(row.header());
    if (nested != null) {
      throw InvalidRowException.of(nested + " is nested, but a reading holds single values only");
    }
    if (places.isEmpty() && !row.header().isJson() && !headers().isEmpty()) {
      throw InvalidRowException.of(
          "the table that starts on line "
              + row.header().line()
              + " has no column for any attribute");
    }
    int clamped = 0;
    reading.clear();
    String field = row.cellOrEmpty(fieldColumn);
    for (Place place : places) {
      Attribute attribute = attributes.get(place.attribute());
      if (fieldColumn != NONE && names.of(attribute.name()).equalsIgnoreCase(InfluxFields.VALUE)) {
        fields.requireOneField(owner, field, row, attribute.name());
      }
      String cell = holds(place, field) ? row.cell(place.column()) : "";
      if (!isMissing(attribute, cell)) {
        clamped += set(reading, place.attribute(), cell, row.header().separator()) ? 1 : 0;
      }
    }
    try {
      if (!spansRows()) {
        reading.requireComplete();
      }
    } catch (InvalidInputException e) {
      throw InvalidRowException.of(e);
    }
    return clamped;
  }

  /** Throws {@link InvalidRowException} if the row ends before one of its values. */
  public void requireCells(InputRow row) {
    locate(row.header());
    places.forEach(place -> row.requireCell(place.column()));
  }

  /** Whether an attribute is read from this column of the table. */
  public boolean reads(Header table, int column) {
    locate(table);
    return places.stream().anyMatch(place -> place.column() == column);
  }

  public List<String> warnings() {
    return List.copyOf(warnings);
  }

  private boolean set(EncodedReading reading, int index, String cell, char separator) {
    Attribute attribute = attributes.get(index);
    String value = attribute.isNumber() ? numbers.get(index).normalize(cell, separator) : cell;
    try {
      boolean clamped = reading.set(index, value);
      if (!clamped && attribute.type() == Attribute.Type.DECIMAL && !rounded.get(index)) {
        noteRounding(index, value, reading.value(index));
      }
      return clamped;
    } catch (InvalidInputException e) {
      // A word or #DIV/0! may be a marker, and so may a number such as -9999, but 12x is a mistake.
      boolean number = Literals.number(value).isPresent();
      if (!number && !value.startsWith("#") && value.chars().anyMatch(Character::isDigit)) {
        throw InvalidRowException.of(e);
      }
      throw InvalidRowException.withAdvice(
          e.getMessage()
              + (number ? "; let the schema allow it, or" : ";")
              + " if the cell stands for no value, name its text with --missing");
    }
  }

  private void noteRounding(int index, String written, long encoded) {
    Attribute attribute = attributes.get(index);
    double exact =
        Literals.number(written).orElseThrow().scaleByPowerOfTen(attribute.scale()).doubleValue();
    if (Math.abs(exact - (double) encoded) > FLOAT_NOISE) {
      rounded.set(index);
      warnings.add(
          "values of %s are rounded to %d decimals; raise its scale in the schema to keep more"
              .formatted(attribute.name(), attribute.scale()));
    }
  }

  private boolean isMissing(Attribute attribute, String cell) {
    return attribute.type() == Attribute.Type.ENUM
        ? missing.inEnum(cell, attribute.symbols())
        : missing.inNumbers(cell);
  }

  private boolean holds(Place place, String field) {
    return !place.byField()
        || names.of(attributes.get(place.attribute()).name()).equalsIgnoreCase(field);
  }

  /** Why the attribute must have a column, or null if it need not. */
  private @Nullable String need(Attribute attribute) {
    if (names.isRenamed(attribute.name())) {
      return ", which --column names";
    }
    if (!attribute.optional()) {
      return ", which is not optional in the schema";
    }
    return queried != null && queried.contains(attribute.name()) ? ", which the query reads" : null;
  }

  private boolean isWanted(Attribute attribute) {
    return queried == null || need(attribute) != null;
  }

  private void locate(Header table) {
    if (table.equals(header)) {
      return;
    }
    header = table;
    fieldColumn = InfluxFields.column(table);
    places.clear();
    nested = null;
    for (int i = 0; i < attributes.size(); i++) {
      Attribute attribute = attributes.get(i);
      int column = table.column(names.of(attribute.name())).orElse(NONE);
      if (column == NONE && isWanted(attribute) && !names.isRenamed(attribute.name())) {
        column = byUnit(table, attribute.name());
      }
      if (column != NONE) {
        places.add(new Place(i, column, /* byField= */ false));
      } else if (fieldColumn != NONE && isWanted(attribute)) {
        places.add(
            new Place(i, table.column(InfluxFields.VALUE).orElseThrow(), /* byField= */ true));
      } else if (isWanted(attribute) && table.hasObject(names.of(attribute.name()))) {
        nested = attribute.name();
      }
    }
  }

  /** The only column whose unit is the attribute's name, as in {@code Consumption (kWh)}. */
  private int byUnit(Header table, String attribute) {
    List<String> candidates = table.namesWithUnit(attribute);
    if (candidates.size() != 1) {
      return NONE;
    }
    warnings.add(
        "reading " + attribute + " from the column " + Suggestions.quote(candidates.get(0)));
    return table.column(candidates.get(0)).orElseThrow();
  }
}
