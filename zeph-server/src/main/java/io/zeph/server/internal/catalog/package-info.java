/**
 * The deployment's schemas, streams and queries: as entries of the catalog topic, and in memory.
 * See docs/architecture.md.
 */
package io.zeph.server.internal.catalog;
