package io.zeph.server;

import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.query.internal.result.Note;
import io.zeph.query.internal.result.Projection;
import io.zeph.query.internal.result.Release;
import io.zeph.query.internal.result.Row;
import io.zeph.query.internal.result.RowNotes;
import io.zeph.query.internal.result.ValueFormat;
import io.zeph.query.internal.sealed.SealedRow;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.runtime.QueryCache;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.text.KeyText;
import io.zeph.shared.internal.text.RecipientText;
import io.zeph.shared.internal.text.TextFiles;
import io.zeph.shared.internal.text.Times;
import io.zeph.shared.internal.wire.MalformedException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Opens the rows that were released for one named recipient. It needs only that recipient's key,
 * and talks to nobody. Thread-safe.
 */
public final class Recipient {
  private final PrivateKeys keys;
  private final QueryCache queries = new QueryCache();

  private Recipient(PrivateKeys keys) {
    this.keys = keys;
  }

  /**
   * Reads a file that {@code zeph key create} wrote.
   *
   * @throws InvalidInputException if it cannot be read, or holds no key
   */
  public static Recipient ofKeyFile(Path file) {
    return new Recipient(
        PrivateKeys.fromSeed(KeyText.parse(file.toString(), TextFiles.read(file))));
  }

  /** The public key, as policies and queries name it. */
  public String publicKey() {
    return RecipientText.format(keys.publicKeys());
  }

  /**
   * Opens a row of a results topic. One that is not sealed, such as a withheld one, comes back as
   * it is.
   *
   * @return empty if the row is sealed for another recipient
   * @throws InvalidInputException if the bytes are no JSON row, or its sealed part is damaged
   */
  public Optional<Result> open(byte[] row) {
    Result result =
        Result.parse(row)
            .orElseThrow(() -> new InvalidInputException("the row is not a JSON object"));
    if (!result.isSealed()) {
      return Optional.of(result);
    }
    SealedRow sealed = decode(result);
    // Nothing is parsed as a query before the seals have shown that the row is meant for this key.
    return sealed.open(keys).map(parts -> project(sealed, parts, notesOf(result)));
  }

  private static SealedRow decode(Result row) {
    try {
      return SealedRow.FORMAT.decode(
          Base64.getDecoder().decode(String.valueOf(row.fields().get(Row.SEALED))));
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException("the row's sealed part is not Base64");
    } catch (MalformedException e) {
      throw new InvalidInputException(String.valueOf(e.getMessage()));
    }
  }

  private Result project(SealedRow sealed, List<Release> parts, RowNotes notes) {
    BoundQuery query = queries.bind(sealed.source());
    Disclosure disclosure = query.disclosure();
    Window window = sealed.window();
    List<Integer> widths =
        List.of(disclosure.outputWidth(), query.projection().cells().outputWidth());
    if (query.recipient() == null
        || !parts.stream().allMatch(part -> widths.contains(part.output().length))
        || window.length() < 1
        || window.length() > disclosure.windows().longestMillis()) {
      throw new InvalidInputException("the row's sealed part does not fit its own query");
    }
    Projection projection = query.projection();
    Row row = projection.released(sealed.labels(), window, parts, sealed.contributors());
    return Result.parse(projection.encode(projection.annotated(row, notes), ValueFormat.JSON))
        .orElseThrow();
  }

  /** They stand beside the sealed part, in the clear. */
  private static RowNotes notesOf(Result row) {
    Map<String, @Nullable Object> fields = row.fields();
    return new RowNotes(
        fields.get(Note.EXPECTED.field()) instanceof Long count ? count.intValue() : null,
        fields.get(Note.RETRY_UNTIL.field()) instanceof String time
            ? Times.parse(time, ZoneOffset.UTC).map(Instant::toEpochMilli).orElse(null)
            : null,
        fields.get(Note.REVISION.field()) instanceof Long revision ? revision.intValue() : 0);
  }
}
