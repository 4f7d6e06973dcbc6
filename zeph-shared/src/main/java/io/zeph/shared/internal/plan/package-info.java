/**
 * A plan, which says what a query opens, and the checks of it that the planner and each controller
 * run alike. See docs/protocol.md.
 */
package io.zeph.shared.internal.plan;
