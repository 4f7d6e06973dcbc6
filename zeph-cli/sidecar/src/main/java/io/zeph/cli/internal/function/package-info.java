/** The command {@code function}, for proved functions. See docs/functions.md and docs/proved.md. */
package io.zeph.cli.internal.function;
