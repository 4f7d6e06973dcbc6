/** The main class of the full archive, which has every command. See docs/packaging.md. */
package io.zeph.cli;
