/**
 * The policy manager: the role that keeps the catalog, and publishes a new plan whenever a running
 * query's streams change. See docs/architecture.md.
 */
package io.zeph.server.internal.manager;
