package io.zeph.query.internal.result;

/**
 * Which released rows a query keeps.
 *
 * @param marks whether each row that it leaves out is written, without its values
 */
public record Having(Computed condition, boolean marks) {}
