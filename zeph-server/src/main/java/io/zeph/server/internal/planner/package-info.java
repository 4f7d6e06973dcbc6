/**
 * Predicts from the catalog which streams will allow a query, groups them, and picks each group's
 * protocol and roster. It sends and stores nothing. See docs/protocol.md.
 */
package io.zeph.server.internal.planner;
