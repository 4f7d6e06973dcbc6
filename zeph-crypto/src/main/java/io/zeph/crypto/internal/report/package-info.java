/**
 * Two-server reports: encrypted values with a proof that they are in range. See "Two-server
 * reports" in docs/cryptography.md.
 */
package io.zeph.crypto.internal.report;
