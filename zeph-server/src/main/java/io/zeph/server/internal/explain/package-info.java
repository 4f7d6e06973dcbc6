/**
 * EXPLAIN and DESCRIBE: says how a query would be planned, and forecasts what launching it will do.
 * It reads the catalog and changes nothing. See docs/explain.md.
 */
package io.zeph.server.internal.explain;
