/**
 * Draws the random noise of differential privacy, in shares that add up. See "Noise" in
 * docs/cryptography.md.
 */
package io.zeph.crypto.internal.noise;
