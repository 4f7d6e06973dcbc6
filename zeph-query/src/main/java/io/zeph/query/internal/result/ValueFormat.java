package io.zeph.query.internal.result;

import java.nio.charset.StandardCharsets;

/** How rows are written to their topic. */
public enum ValueFormat {
  JSON,
  AVRO;

  byte[] encode(Row row, AvroRows avro) {
    return switch (this) {
      case JSON -> row.json().getBytes(StandardCharsets.UTF_8);
      case AVRO -> avro.encode(row);
    };
  }
}
