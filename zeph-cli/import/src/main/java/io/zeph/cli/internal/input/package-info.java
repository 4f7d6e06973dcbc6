/**
 * Checked readings from a user's file: sorted for {@code zeph replay}, or as they come for {@code
 * zeph produce}. See docs/replay.md.
 */
package io.zeph.cli.internal.input;
