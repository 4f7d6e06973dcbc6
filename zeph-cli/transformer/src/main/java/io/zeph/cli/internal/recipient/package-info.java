/**
 * The command {@code recipient}, which prints a recipient's public key and opens the rows sealed to
 * it. See docs/recipients.md.
 */
package io.zeph.cli.internal.recipient;
