/**
 * Checks a reading against its schema, and turns it into the integers whose sums give each
 * statistic. See docs/schemas.md.
 */
package io.zeph.shared.internal.encoding;
