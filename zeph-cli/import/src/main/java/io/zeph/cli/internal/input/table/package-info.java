/**
 * Turns a user's CSV or JSON-lines file into rows of text cells, each with its line and header. It
 * knows nothing of schemas. See "Files" in docs/replay.md.
 */
package io.zeph.cli.internal.input.table;
