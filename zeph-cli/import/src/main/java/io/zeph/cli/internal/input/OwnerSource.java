package io.zeph.cli.internal.input;

import io.zeph.shared.InvalidInputException;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where a replay's owners and their metadata come from.
 *
 * @param idColumn null if the file is one stream
 * @param metadata a file with a row for each id
 * @param defaults canonical values for the owners that have none of their own
 */
public record OwnerSource(
    @Nullable String idColumn, @Nullable Path metadata, Map<String, String> defaults) {
  /** The column by which a metadata file's rows are matched. Throws if there is none. */
  public static String metadataKey(@Nullable String idColumn) {
    if (idColumn == null) {
      throw new InvalidInputException(
          "--metadata needs --id-column, by which its rows are matched");
    }
    return idColumn;
  }
}
