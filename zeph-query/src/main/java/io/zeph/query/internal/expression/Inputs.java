package io.zeph.query.internal.expression;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an expression reads.
 *
 * @param values each as a row holds it, with {@link Suppressed} in place of a small cell's value or
 *     of an array's entry
 * @param bucket the one whose value is wanted, from 0, if the expression has one for each
 */
public record Inputs(List<? extends @Nullable Object> values, int bucket) {}
