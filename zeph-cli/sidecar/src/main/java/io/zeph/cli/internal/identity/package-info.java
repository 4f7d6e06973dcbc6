/**
 * The commands {@code issuer} and {@code key}, which make keys, certificates and revocation lists.
 * See docs/operations.md.
 */
package io.zeph.cli.internal.identity;
