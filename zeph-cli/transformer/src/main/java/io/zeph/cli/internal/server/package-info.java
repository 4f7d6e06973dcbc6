/**
 * {@code zeph server}, which runs the transformer behind an HTTP API and the console, and {@code
 * zeph sql}, that API's client. See "HTTP APIs" in docs/operations.md, and docs/pages.md.
 */
package io.zeph.cli.internal.server;
