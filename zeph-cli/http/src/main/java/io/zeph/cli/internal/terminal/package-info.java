/**
 * Runs a command: its output streams, progress line, exit code and clean-up on a signal. See
 * docs/operations.md.
 */
package io.zeph.cli.internal.terminal;
