package io.zeph.query.internal.expression;

/**
 * Stands for a value of a small cell. An expression never sees the value itself, so nothing that it
 * gives can depend on it. Unlike null it is not known to be missing, so COALESCE and IS NULL pass
 * it on.
 */
public enum Suppressed {
  VALUE
}
