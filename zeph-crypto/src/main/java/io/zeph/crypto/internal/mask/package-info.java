/**
 * The masks that hide one stream's token and cancel in a population's total. See "Masks" and
 * "Trustees" in docs/cryptography.md.
 */
package io.zeph.crypto.internal.mask;
