/**
 * The controller's part in proved functions: it opens a sensor's batches, spends their window, and
 * proves the function's outputs in the background. See docs/proved.md.
 */
package io.zeph.controller.internal.protocol.proved;
