/**
 * Queries that are answered from what other queries have published: which follow from which, and
 * how their rows are made. See docs/derived.md.
 */
@NullMarked
package io.zeph.query.internal.derived;

import org.jspecify.annotations.NullMarked;
