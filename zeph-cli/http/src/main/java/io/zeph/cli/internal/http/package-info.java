/**
 * The HTTP server and client that all daemons share, with API tokens, browser sign-in and TLS. See
 * docs/operations.md.
 */
package io.zeph.cli.internal.http;
