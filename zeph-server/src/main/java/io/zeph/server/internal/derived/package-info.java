/**
 * The coordinator's share of derived queries: it keeps the rows that it writes, feeds them to the
 * queries that read them, and writes those queries' rows. See docs/derived.md.
 */
@NullMarked
package io.zeph.server.internal.derived;

import org.jspecify.annotations.NullMarked;
