/**
 * {@code zeph replay}: plays every owner of a file through a local deployment, and prints a query's
 * rows. See docs/replay.md.
 */
package io.zeph.cli.internal.replay;
