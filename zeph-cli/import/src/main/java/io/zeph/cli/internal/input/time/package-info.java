/**
 * Turns the times that a file writes into instants, and refuses those that could mean two. See
 * "Times" in docs/replay.md.
 */
package io.zeph.cli.internal.input.time;
