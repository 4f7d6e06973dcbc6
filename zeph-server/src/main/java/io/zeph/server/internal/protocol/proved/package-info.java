/**
 * The transformer's part in proved functions: it checks a sensor's batches, asks the stream's
 * controller for a proof, and verifies that. See docs/proved.md.
 */
package io.zeph.server.internal.protocol.proved;
