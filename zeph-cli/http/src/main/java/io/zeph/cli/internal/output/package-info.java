/** Prints rows as a table, CSV or JSON lines. See docs/results.md. */
package io.zeph.cli.internal.output;
