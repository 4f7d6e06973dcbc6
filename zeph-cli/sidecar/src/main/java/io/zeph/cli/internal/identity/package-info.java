/**
 * The commands {@code issuer} and {@code key}, which make keys, certificates and revocation lists,
 * and the issuer service with its client. See docs/operations.md and docs/sign-up.md.
 */
package io.zeph.cli.internal.identity;
