/** Sorts more rows than memory holds. See "Memory and disk" in docs/replay.md. */
package io.zeph.cli.internal.input.sort;
