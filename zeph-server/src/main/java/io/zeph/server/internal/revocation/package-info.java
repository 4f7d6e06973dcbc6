/**
 * Stores the issuer's revocation lists, and passes them between the roles and to all parties. See
 * docs/operations.md.
 */
package io.zeph.server.internal.revocation;
