/** The main class of the controller archive. See docs/packaging.md. */
package io.zeph.cli.internal.sidecar;
