/**
 * The plans that list this host's owners, and the checks of each plan and window against their
 * policies. See "What it checks" in docs/controller.md.
 */
package io.zeph.controller.internal.plan;
