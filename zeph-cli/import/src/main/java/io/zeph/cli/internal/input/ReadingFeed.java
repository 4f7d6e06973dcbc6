package io.zeph.cli.internal.input;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.schema.Schema;
import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One stream's readings in the order given, from CSV or JSON lines. A pipe's rows are handed on as
 * they come. A file is checked whole first, so that a fault stops it before its first row.
 */
public final class ReadingFeed {
  private static final int MAX_LINE_LENGTH = 1 << 20;

  /** Takes readings one by one. It must not keep {@code reading}, which is reused. */
  public interface Visitor {
    /** Returns why the reading was refused, which makes its row invalid. The time may be 0. */
    Optional<String> visit(long timeMillis, EncodedReading reading, int clamped);
  }

  private final FeedOptions options;
  private final Schema schema;
  private final String name;
  private final @Nullable InputFile regularFile;
  private final DateOrderSurvey dates;
  private final @Nullable TimeFormat givenFormat;
  private @Nullable LineFormat format;

  public ReadingFeed(FeedOptions options, Schema schema) {
    Path file = options.file();
    this.options = options;
    this.schema = schema;
    this.name = file == null ? "stdin" : file.toString();
    this.regularFile = file != null && Files.isRegularFile(file) ? new InputFile(name, file) : null;
    this.dates = new DateOrderSurvey(name);
    this.givenFormat = options.timeFormat() == null ? null : TimeFormat.named(options.timeFormat());
    if (file != null && !Files.exists(file)) {
      throw new InvalidInputException(name + ": no such file");
    }
  }

  /** Settles how a file writes dates and numbers, and tries its rows on {@code rehearsal}. */
  public void check(boolean skipInvalid, Visitor rehearsal) {
    if (regularFile != null) {
      forEachRow(new InvalidRows(/* skip= */ true), this::observe);
      if (!skipInvalid) {
        forEach(new InvalidRows(/* skip= */ false), rehearsal);
      }
    }
  }

  public void forEach(InvalidRows invalid, Visitor visitor) {
    EncodedReading reading = new EncodedReading(schema);
    TimeColumn times =
        new TimeColumn(
            givenFormat != null ? givenFormat : cell -> TimeFormat.any(dates.settle()).parse(cell),
            options.zone(),
            new Windows(schema.tickMillis(), Windows.UTC));
    forEachRow(
        invalid,
        (row, line) -> {
          observe(row, line);
          long time = options.timeColumn() == null ? 0 : times.millis(name, row.time());
          Optional<String> refusal = visitor.visit(time, reading, row.read(reading));
          if (refusal.isPresent()) {
            throw new InvalidRowException(refusal.get());
          }
        });
  }

  private void observe(LineFormat.Row row, long line) {
    row.observe();
    if (options.timeColumn() != null) {
      dates.observe(line, row.time());
    }
  }

  private void forEachRow(InvalidRows invalid, ObjLongConsumer<LineFormat.Row> action) {
    try (BufferedReader in = open()) {
      String text;
      for (long line = 1; (text = readLine(in, line)) != null; line++) {
        try {
          LineFormat.Row row =
              Cells.tidy(text).isEmpty() ? null : format(line, text).parse(line, text);
          if (row != null) {
            action.accept(row, line);
          }
        } catch (InvalidRowException e) {
          invalid.add(name, line, e.reason());
        }
      }
    } catch (IOException e) {
      throw new InvalidInputException(name + ": cannot read it: " + e.getMessage());
    }
  }

  /** The first line that is not blank decides. */
  private LineFormat format(long line, String text) throws IOException {
    if (format == null) {
      format =
          Cells.tidy(text).startsWith("{")
              ? new JsonLines(schema, options.timeColumn())
              : new CsvLines(header(line, text), schema, options.timeColumn());
    }
    return format;
  }

  private CsvHeader header(long line, String text) throws IOException {
    List<String> required = CsvLines.requiredColumns(schema, options.timeColumn(), text);
    return regularFile != null
        ? CsvTable.open(regularFile, required).header()
        : CsvHeader.find(
            name, "\n".repeat((int) Math.min(line - 1, MAX_LINE_LENGTH)) + text, required);
  }

  private BufferedReader open() throws IOException {
    if (regularFile != null) {
      return regularFile.open();
    }
    Path pipe = options.file();
    InputStream in = pipe == null ? System.in : new FileInputStream(pipe.toFile());
    return new BufferedReader(new InputStreamReader(in, StandardCharsets.UTF_8));
  }

  /** Ends at LF, CRLF or CR, and holds no more than a line's limit. */
  private @Nullable String readLine(BufferedReader in, long line) throws IOException {
    StringBuilder text = new StringBuilder();
    int c;
    while ((c = in.read()) >= 0 && c != '\n' && c != '\r') {
      if (text.append((char) c).length() > MAX_LINE_LENGTH) {
        throw new InvalidInputException(name, line, "the line has over a million characters");
      }
    }
    if (c == '\r') {
      in.mark(1);
      if (in.read() != '\n') {
        in.reset();
      }
    }
    return c < 0 && text.isEmpty() ? null : text.toString();
  }
}
