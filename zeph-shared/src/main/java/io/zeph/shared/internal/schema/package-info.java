/**
 * Reads a schema from YAML, derives the columns that devices encrypt, and decides which new
 * versions are allowed. See docs/schemas.md.
 */
package io.zeph.shared.internal.schema;
