package io.zeph.cli.internal.function;

import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.encoding.ValueCodec;
import io.zeph.shared.internal.text.TextFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Function;

/** For each attribute that a function reads, one encoded reading a tick, or none. */
record TrialReadings(List<List<OptionalLong>> columns) {
  /** From each attribute's values with commas between them. */
  static TrialReadings of(Map<String, String> given, List<ValueCodec> codecs) {
    List<String> names = codecs.stream().map(codec -> codec.attribute().name()).toList();
    if (given.size() != names.size() || !given.keySet().containsAll(names)) {
      throw new InvalidInputException(
          "give --readings once for each of " + String.join(", ", names));
    }
    List<List<OptionalLong>> columns = new ArrayList<>();
    for (ValueCodec codec : codecs) {
      List<OptionalLong> column = new ArrayList<>();
      for (String cell : given.getOrDefault(codec.attribute().name(), "").split(",", -1)) {
        column.add(
            encode(
                codec,
                cell,
                why -> new InvalidInputException("reading " + (column.size() + 1) + ": " + why)));
      }
      columns.add(column);
    }
    if (columns.stream().anyMatch(column -> column.size() != columns.get(0).size())) {
      throw new InvalidInputException("all attributes need the same number of readings");
    }
    return new TrialReadings(columns);
  }

  /** From a header that names the attributes, and then a row for each tick. */
  static TrialReadings read(Path file, List<ValueCodec> codecs) {
    String source = file.toString();
    List<List<OptionalLong>> columns =
        codecs.stream().<List<OptionalLong>>map(codec -> new ArrayList<>()).toList();
    long line = 1;
    try (MappingIterator<List<String>> rows =
        new CsvMapper()
            .readerForListOf(String.class)
            .with(CsvParser.Feature.WRAP_AS_ARRAY)
            .readValues(TextFiles.read(file).stripTrailing())) {
      List<String> header =
          rows.hasNextValue() ? rows.nextValue().stream().map(String::strip).toList() : List.of();
      List<Integer> positions =
          codecs.stream().map(codec -> position(source, header, codec.attribute().name())).toList();
      if (header.size() != codecs.size()) {
        // A column of times would seem to count, and give a wrong result unnoticed.
        throw new InvalidInputException(
            source,
            1,
            "keep only the attributes that the function reads: the rows are consecutive ticks from"
                + " --start, and zeph replay reads files with times");
      }
      while (rows.hasNextValue()) {
        long at = ++line;
        List<String> row = rows.nextValue();
        if (row.size() != header.size()) {
          throw new InvalidInputException(
              source,
              at,
              "cells: %d in this row, but %d in the header".formatted(row.size(), header.size()));
        }
        for (int i = 0; i < codecs.size(); i++) {
          columns
              .get(i)
              .add(
                  encode(
                      codecs.get(i),
                      row.get(positions.get(i)),
                      why -> new InvalidInputException(source, at, why)));
        }
      }
    } catch (IOException e) {
      throw new InvalidInputException(source, line, "a quote is not closed, or text follows one");
    }
    if (line == 1) {
      throw new InvalidInputException(source + ": the file has no readings");
    }
    return new TrialReadings(columns);
  }

  int ticks() {
    return columns.get(0).size();
  }

  long[][] values() {
    return columns.stream()
        .map(column -> column.stream().mapToLong(each -> each.orElse(0)).toArray())
        .toArray(long[][]::new);
  }

  List<BitSet> present() {
    List<BitSet> present = new ArrayList<>();
    for (List<OptionalLong> column : columns) {
      BitSet ticks = new BitSet();
      for (int tick = 0; tick < column.size(); tick++) {
        ticks.set(tick, column.get(tick).isPresent());
      }
      present.add(ticks);
    }
    return present;
  }

  private static int position(String source, List<String> header, String name) {
    int position = header.indexOf(name);
    if (position < 0 || position != header.lastIndexOf(name)) {
      throw new InvalidInputException(
          source,
          1,
          "the first line must name the column " + name + " once, with commas between columns");
    }
    return position;
  }

  private static OptionalLong encode(
      ValueCodec codec, String cell, Function<String, InvalidInputException> placed) {
    try {
      return cell.isBlank() ? OptionalLong.empty() : OptionalLong.of(codec.encode(cell.strip()));
    } catch (InvalidInputException e) {
      throw placed.apply(String.valueOf(e.getMessage()));
    }
  }
}
