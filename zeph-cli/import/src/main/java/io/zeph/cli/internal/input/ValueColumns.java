package io.zeph.cli.internal.input;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The columns that hold a schema's stream attributes. */
final class ValueColumns {
  private record Source(
      int attribute, int column, List<String> symbols, @Nullable NumberColumn numbers) {}

  private final List<Source> sources = new ArrayList<>();

  /** An attribute may lack a column only if it is optional and not among the {@code queried}. */
  ValueColumns(Schema schema, CsvHeader header, Set<String> queried) {
    for (int i = 0; i < schema.attributes().size(); i++) {
      Attribute attribute = schema.attributes().get(i);
      OptionalInt column = header.column(attribute.name());
      if (column.isPresent()) {
        NumberColumn numbers =
            attribute.isNumber()
                ? new NumberColumn(
                    attribute.name(),
                    attribute.type() == Attribute.Type.INTEGER,
                    header.separator())
                : null;
        sources.add(new Source(i, column.getAsInt(), attribute.symbols(), numbers));
      } else if (!attribute.optional()) {
        throw header.lacks(attribute.name(), ", which is not optional in the schema");
      } else if (queried.contains(attribute.name())) {
        throw header.lacks(attribute.name(), ", which the query reads");
      }
    }
  }

  void observe(CsvRow row) {
    for (Source source : sources) {
      if (source.numbers() != null) {
        source.numbers().observe(row.cellOrEmpty(source.column()));
      }
    }
  }

  /** Fills {@code reading} from the row, and returns how many values were clamped. */
  int read(CsvRow row, EncodedReading reading) {
    int clamped = 0;
    reading.clear();
    try {
      for (Source source : sources) {
        String cell = row.cell(source.column());
        if (!Cells.isMissing(cell) || source.symbols().contains(cell)) {
          String value = source.numbers() == null ? cell : source.numbers().normalize(cell);
          clamped += reading.set(source.attribute(), value) ? 1 : 0;
        }
      }
      reading.requireComplete();
    } catch (InvalidInputException e) {
      throw new InvalidRowException(e);
    }
    return clamped;
  }
}
