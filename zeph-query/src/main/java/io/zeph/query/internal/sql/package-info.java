/**
 * The query language. {@code Sql} parses a text, and {@code Binder} resolves it against a schema
 * into the totals to open and the fields of its rows. See docs/queries.md.
 */
package io.zeph.query.internal.sql;
