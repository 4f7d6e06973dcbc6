package io.zeph.query.internal.result;

/** How rows are written to a query's topic. */
public enum ValueFormat {
  JSON,
  /** Avro's single-object encoding. */
  AVRO
}
