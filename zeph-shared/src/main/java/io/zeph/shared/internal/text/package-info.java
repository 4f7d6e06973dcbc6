/**
 * Reads and writes what people type: names, times, durations, keys and small text files. See
 * docs/schemas.md.
 */
package io.zeph.shared.internal.text;
