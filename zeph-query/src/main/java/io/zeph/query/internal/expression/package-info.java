/**
 * Typed expressions and their values. An expression reads numbered inputs, and does not know where
 * they come from. Start at {@code Expression}. See docs/queries.md.
 */
package io.zeph.query.internal.expression;
