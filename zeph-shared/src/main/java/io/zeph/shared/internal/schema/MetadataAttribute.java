package io.zeph.shared.internal.schema;

import java.util.List;

/** A public, slowly changing fact about a stream, which queries filter and group by. */
public record MetadataAttribute(String name, Type type, boolean optional, List<String> symbols) {
  /** The name under which a stream's id stands beside its metadata. */
  public static final String STREAM_ID = "STREAM_ID";

  public enum Type {
    STRING,
    INTEGER,
    ENUM
  }

  public MetadataAttribute {
    symbols = List.copyOf(symbols);
  }
}
