/**
 * Key pairs, certificates and revocation lists: who a party is, and whether to trust it. See
 * "Parties" in docs/cryptography.md.
 */
package io.zeph.crypto.internal.identity;
