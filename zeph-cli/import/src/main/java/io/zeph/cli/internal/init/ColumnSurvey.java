package io.zeph.cli.internal.init;

import io.zeph.cli.internal.init.ProposedAttribute.Kind;
import io.zeph.cli.internal.input.InputOptions;
import io.zeph.cli.internal.input.OwnerSource;
import io.zeph.cli.internal.input.table.Header;
import io.zeph.cli.internal.input.table.InputFile;
import io.zeph.cli.internal.input.table.InputRow;
import io.zeph.cli.internal.input.table.InputTable;
import io.zeph.cli.internal.input.table.KnownColumns;
import io.zeph.cli.internal.input.value.InfluxFields;
import io.zeph.cli.internal.input.value.NumberColumn;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.plan.Plan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a file a few times over, and decides what each of its columns is. */
final class ColumnSurvey {
  private static final int MAX_COLUMNS = 250;
  private static final int FIRST_ROWS = 1000;

  private final InputOptions options;
  private final InputTable table;
  private final Sample first = new Sample();
  private final List<String> headers;
  private final List<String> times;
  private final Optional<String> id;
  private final IdColumn ids;
  private final Map<String, String> leftOut = new LinkedHashMap<>();
  private final Map<String, ColumnProfile> profiles = new LinkedHashMap<>();

  /** Each id maps to itself, so that the profiles share one copy. */
  private final Map<String, String> owners = new HashMap<>();

  /** Those of an InfluxDB export with a row for each field. */
  private final Set<String> fields = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  private long rows;

  ColumnSurvey(InputFile file, @Nullable String idColumn, InputOptions options) {
    this.options = options;
    InputTable unnamed =
        options.timeColumns().isEmpty()
            ? InputTable.withUnknownColumns(file)
            : new InputTable(file, new KnownColumns(idColumn, options.timeColumns(), List.of()));
    Header header = allNames(unnamed, first);
    new KnownColumns(idColumn, options.timeColumns(), List.of()).requireKeys(header);
    header.requireOneRowPerReading();
    headers = named(header);
    TimeColumns timeColumns = new TimeColumns(file.name(), first, headers, options.times());
    times = options.timeColumns().isEmpty() ? timeColumns.best() : options.timeColumns();
    table = new InputTable(file, new KnownColumns(null, times, List.of()));
    boolean byField =
        InfluxFields.column(header) >= 0
            && !options.renamedColumns().containsValue(InfluxFields.VALUE);
    if (byField) {
      forEachReading(this::addField);
    }
    List<String> rest = new ArrayList<>();
    for (String name : without(headers, times)) {
      if (timeColumns.isTime(name, times.get(0))) {
        leftOut.put(name, "which holds other times");
      } else if (!InfluxFields.describesExport(header, name)
          && !(byField && InfluxFields.isFieldOrValue(name))) {
        rest.add(name);
      }
    }
    ids =
        new IdColumn(
            table,
            byField
                ? Stream.concat(times.stream(), Stream.of(InfluxFields.FIELD)).toList()
                : times);
    id = Optional.ofNullable(idColumn).or(() -> ids.among(rest));
    profile(Stream.concat(fields.stream(), without(rest, id.stream().toList()).stream()).toList());
  }

  List<String> times() {
    return times;
  }

  Optional<String> id() {
    return id;
  }

  /** Everything but the terms, which need the readings in time order. */
  Draft draft(String name, @Nullable InputFile metadata, Terms terms) {
    List<String> facts = metadata == null ? List.of() : factsIn(metadata);
    List<String> columns = without(List.copyOf(profiles.keySet()), facts);
    Map<String, String> names =
        AttributeNames.of(
            Stream.of(facts, columns, headers).flatMap(List::stream).distinct().toList(),
            options.renamedColumns());
    List<ProposedAttribute> attributes = new ArrayList<>();
    Map<String, String> reasons = new LinkedHashMap<>(leftOut);
    names.forEach(
        (header, attribute) -> {
          ColumnProfile profile = profiles.get(header);
          if (facts.contains(header)) {
            attributes.add(ProposedAttribute.metadata(attribute, header));
          } else if (profile != null && columns.contains(header)) {
            profile
                .obstacle(owners.size(), rows)
                .ifPresentOrElse(
                    reason -> reasons.put(header, reason),
                    () -> attributes.add(profile.attribute(attribute, rows)));
          }
        });

    if (attributes.stream().allMatch(each -> each.kind() == Kind.METADATA)) {
      throw new InvalidInputException(
          table.file().name()
              + ": no column besides the id and the time holds numbers, booleans or a few changing"
              + " words"
              + Draft.describe(reasons).map(each -> ". " + each).collect(Collectors.joining()));
    }
    return new Draft(name, attributes, reasons, series(attributes), terms);
  }

  private @Nullable ProposedAttribute series(List<ProposedAttribute> attributes) {
    return attributes.stream().noneMatch(ProposedAttribute::isNumber)
        ? null
        : attributes.stream()
            .filter(each -> each.kind() == Kind.ENUM)
            .filter(
                each ->
                    (!each.optional() && IdColumn.namesQuantity(each.header()))
                        || ids.separates(each.header(), id))
            .findFirst()
            .orElse(null);
  }

  private void profile(List<String> columns) {
    NumberColumn.Convention convention = options.numberConvention();
    columns.forEach(
        name ->
            profiles.put(
                name,
                new ColumnProfile(name, fields.contains(name), options.missing(), convention)));
    forEachReading(row -> forEachCell(row, (profile, cell) -> profile.observe(row, cell)));
    forEachReading(
        row -> {
          String owner =
              owners.computeIfAbsent(
                  id.map(name -> Sample.cell(row, name)).orElse(""), same -> same);
          if (owners.size() > Plan.MAX_ROSTER) {
            throw new InvalidInputException(
                table.file().name(),
                row.line(),
                "there are over a million ids; name the owners' column with --id-column");
          }
          rows++;
          forEachCell(row, (profile, cell) -> profile.add(row, owner, cell));
        });
  }

  private void forEachReading(Consumer<InputRow> action) {
    table.forEach(
        row -> {
          if (row.fault() == null && times.stream().allMatch(row.header()::has)) {
            action.accept(row);
          }
        });
  }

  private void forEachCell(InputRow row, BiConsumer<ColumnProfile, String> action) {
    profiles.forEach(
        (name, profile) -> {
          if (!fields.contains(name)) {
            action.accept(profile, Sample.cell(row, name));
          } else if (name.equalsIgnoreCase(Sample.cell(row, InfluxFields.FIELD))) {
            action.accept(profile, Sample.cell(row, InfluxFields.VALUE));
          }
        });
  }

  private void addField(InputRow row) {
    String field = Sample.cell(row, InfluxFields.FIELD);
    if (!field.isEmpty()
        && !row.header().has(field)
        && fields.add(field)
        && fields.size() > MAX_COLUMNS) {
      throw new InvalidInputException(
          table.file().name(),
          row.line(),
          "init takes at most " + MAX_COLUMNS + " fields; export fewer");
    }
  }

  private List<String> factsIn(InputFile metadata) {
    String key = OwnerSource.metadataKey(id.orElse(null));
    InputTable facts = new InputTable(metadata, new KnownColumns(key, List.of(), List.of()));
    return without(named(allNames(facts, new Sample())), List.of(key));
  }

  /** The columns of all the file's tables. Its first rows go into {@code sample}. */
  private static Header allNames(InputTable table, Sample sample) {
    List<Header> union = new ArrayList<>();
    List<InputRow> broken = new ArrayList<>();
    table.forEach(
        row -> {
          if (row.fault() != null) {
            if (broken.isEmpty()) {
              broken.add(row);
            }
            return;
          }
          if (sample.rows().size() < FIRST_ROWS) {
            sample.add(row);
          }
          union.add(union.isEmpty() ? row.header() : union.remove(0).union(row.header()));
          if (union.get(0).names().size() > MAX_COLUMNS) {
            union.get(0).requireOneRowPerReading();
            throw new InvalidInputException(
                table.file().name(),
                row.line(),
                "init takes at most " + MAX_COLUMNS + " columns; export fewer");
          }
        });
    if (union.isEmpty()) {
      throw broken.isEmpty()
          ? new InvalidInputException(
              table.file().name() + ": the file is empty, or has no rows below its header")
          : new InvalidInputException(
              table.file().name(), broken.get(0).line(), String.valueOf(broken.get(0).fault()));
    }
    union.get(0).requireDecoded();
    return union.get(0);
  }

  private static List<String> named(Header header) {
    return header.names().stream().filter(name -> !name.isEmpty()).distinct().toList();
  }

  private static List<String> without(List<String> names, List<String> others) {
    return names.stream()
        .filter(name -> others.stream().noneMatch(other -> Header.isSameName(name, other)))
        .toList();
  }
}
