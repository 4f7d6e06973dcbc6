package io.zeph.cli.internal.http;

import io.zeph.shared.internal.text.TextFiles;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A schema to register, with a server or with a controller.
 *
 * @param source what errors call the text
 */
public record SchemaBody(@Nullable String source, String yaml) {
  public SchemaBody {
    ApiJson.require("yaml", yaml);
  }

  public static SchemaBody read(Path file) {
    return new SchemaBody(file.toString(), TextFiles.read(file));
  }

  public String sourceOrDefault() {
    return Objects.requireNonNullElse(source, "schema");
  }
}
