package io.zeph.server;

import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.query.internal.result.Release;
import io.zeph.query.internal.result.Row;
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
import io.zeph.shared.internal.wire.MalformedException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Optional;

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
    return sealed.open(keys).map(release -> project(sealed, release));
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

  private Result project(SealedRow sealed, Release release) {
    BoundQuery query = queries.bind(sealed.source());
    Disclosure disclosure = query.disclosure();
    Window window = sealed.window();
    int words = release.output().length;
    if (query.recipient() == null
        || (words != disclosure.outputWidth() && words != query.projection().cells().outputWidth())
        || window.length() < 1
        || window.length() > disclosure.windows().longestMillis()) {
      throw new InvalidInputException("the row's sealed part does not fit its own query");
    }
    Row row = query.projection().released(sealed.labels(), window, release);
    return Result.parse(query.projection().encode(row, ValueFormat.JSON)).orElseThrow();
  }
}
