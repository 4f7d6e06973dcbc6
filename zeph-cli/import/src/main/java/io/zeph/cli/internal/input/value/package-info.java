/**
 * Finds the columns of a schema's attributes, and reads their numbers and missing values. See
 * "Values" in docs/replay.md.
 */
package io.zeph.cli.internal.input.value;
